import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as v from 'valibot';
import { MAX_NOTE_LENGTH, TABLE_FORMATS, VERDICT_FILTERS } from './protocol.ts';
import { getResultName, type ResultFiles } from './results.ts';
import type { Session } from './session.ts';

const INTEGER = v.pipe(v.string(), v.toNumber(), v.safeInteger());
const VIEW_QUERY = v.object({ after: v.optional(INTEGER, '-1') });
const CARD_QUERY = v.object({ id: v.string() });
const SEARCH_QUERY = v.object({
  query: v.optional(v.string(), ''),
  filter: v.optional(v.picklist(VERDICT_FILTERS), 'all'),
  offset: v.optional(v.pipe(INTEGER, v.minValue(0)), '0'),
});
const RESULT_QUERY = v.object({ format: v.picklist([...TABLE_FORMATS, 'html']) });
const VERDICT_CHANGE = v.object({
  id: v.string(),
  from: v.string(),
  to: v.string(),
  note: v.optional(v.pipe(v.string(), v.maxLength(MAX_NOTE_LENGTH))),
  isDecision: v.optional(v.boolean()),
});

/** The JSON API of the page. The caller authorizes the requests. */
export function createApiRoutes(session: Session, results: ResultFiles): Hono {
  /** Validates the query, then runs `update`, and responds with what has changed after the query's version. */
  const respondWithView = async (context: Context, update?: () => unknown): Promise<Response> => {
    const { after } = parseRequest(VIEW_QUERY, context.req.query());
    await update?.();
    const view = await session.getView(after);
    return view ? context.json(view) : context.body(null, 204);
  };
  const app = new Hono();
  app.get('/view', (context) => respondWithView(context));
  app.post('/learn', (context) => respondWithView(context, () => session.startRound()));
  app.post('/verdict', async (context) => {
    const change = parseRequest(VERDICT_CHANGE, await context.req.json().catch(() => undefined));
    return respondWithView(context, () => session.save(change));
  });
  app.get('/card', async (context) =>
    context.json(await session.getCard(parseRequest(CARD_QUERY, context.req.query()).id)),
  );
  app.get('/search', async (context) =>
    context.json(await session.searchVerdicts(parseRequest(SEARCH_QUERY, context.req.query()))),
  );
  app.post('/result', async (context) => {
    const { format } = parseRequest(RESULT_QUERY, context.req.query());
    await session.verdicts.sync();
    await results.write(format);
    return context.body(null, 204);
  });
  app.get('/result', async (context) => {
    const { format } = parseRequest(RESULT_QUERY, context.req.query());
    const file = await results.open(format);
    return context.body(file.stream(), 200, {
      'Content-Type': 'application/octet-stream',
      'Content-Length': String(file.size),
      'Content-Disposition': `attachment; filename="${getResultName(format)}"`,
    });
  });
  return app;
}

/** Throws a response with status 400 unless `value` matches `schema`. */
function parseRequest<Schema extends v.GenericSchema>(schema: Schema, value: unknown): v.InferOutput<Schema> {
  const { output, issues } = v.safeParse(schema, value);
  if (issues) throw new HTTPException(400, { message: `${v.getDotPath(issues[0]) ?? 'body'}: ${issues[0].message}` });
  return output;
}
