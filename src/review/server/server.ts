import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { HalflitError } from '../../errors.ts';
import { resolveBuiltFile } from '../../load-kernel.ts';
import { ResultFiles, type ResultWriter } from './results.ts';
import { createApiRoutes } from './routes.ts';
import type { Session } from './session.ts';

export interface ReviewServer {
  /** The page's URL. It contains the token, which grants access to read rows and write verdicts. */
  url: string;
  /** Resolves to the reason, if the saved verdicts could not be written to the sheet. */
  close(): Promise<string | undefined>;
}

const LOOPBACK = '127.0.0.1';
const MAX_BODY_BYTES = 1 << 16;

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="review.css">
<script defer src="review.js"></script>
<body><noscript>This page needs JavaScript. Without it, fill in the verdict file itself.</noscript></body>
</html>`;

/** Binds `port` before calling `start`, so that a busy port fails before the first round. Port 0 selects a free one. */
export async function serveSession(
  port: number,
  start: () => Promise<Session>,
  writeResult: ResultWriter,
): Promise<ReviewServer> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening').catch((cause) => {
    const message = `port ${port} is in use or not allowed. Give another with --port, or leave it out`;
    throw new HalflitError(message, { cause });
  });
  const results = new ResultFiles(writeResult);
  const close = async (session?: Session): Promise<string | undefined> => {
    server.close().closeAllConnections();
    await once(server, 'close');
    await Promise.all([session?.close(), results.close()]);
    return session?.verdicts.sheetError;
  };
  try {
    const session = await start();
    const token = randomBytes(16).toString('hex');
    const boundPort = (server.address() as AddressInfo).port;
    const app = createApp(createApiRoutes(session, results), token, boundPort);
    // `bodyLimit` copies a chunked request, which needs the global `Request` that this listener installs by default.
    server.on('request', getRequestListener(app.fetch));
    return { url: `http://${LOOPBACK}:${boundPort}/${token}/`, close: () => close(session) };
  } catch (error) {
    await close();
    throw error;
  }
}

function createApp(apiRoutes: Hono, token: string, port: number): Hono {
  const hosts = [LOOPBACK, 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  const hashText = (text: string): Buffer => createHash('sha256').update(text).digest();
  const [none, self] = [["'none'"], ["'self'"]];
  const app = new Hono();

  app.use(
    secureHeaders({
      strictTransportSecurity: false,
      contentSecurityPolicy: {
        defaultSrc: none,
        scriptSrc: self,
        connectSrc: self,
        // Plot inserts inline styles.
        styleSrc: [...self, "'unsafe-inline'"],
        imgSrc: ['data:'],
        baseUri: none,
        formAction: none,
        frameAncestors: none,
      },
    }),
    async (context, next) => {
      context.header('Cache-Control', 'no-store');
      const { host = '', origin } = context.req.header();
      // A browser sends `Origin` with every request that can change state.
      const isSameOrigin = origin === undefined ? context.req.method === 'GET' : origin === `http://${host}`;
      const hasToken = timingSafeEqual(hashText(context.req.path.split('/')[1]), hashText(token));
      if (hosts.includes(host) && isSameOrigin && hasToken) return next();
      return context.text('Open the whole address that halflit review --serve printed. It is new at each start.', 403);
    },
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (context) =>
        context.text(`the request body exceeds ${MAX_BODY_BYTES} bytes`, 413, { Connection: 'close' }),
    }),
  );
  app.get('/:token', (context) => context.redirect(`/${token}/`));
  app.get('/:token/', (context) => context.html(PAGE));
  for (const [name, type] of Object.entries({ 'review.js': 'text/javascript', 'review.css': 'text/css' })) {
    const body = readFileSync(resolveBuiltFile(name), 'utf8');
    app.get(`/:token/${name}`, (context) => context.body(body, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  app.route('/:token', apiRoutes);
  app.onError((error, context) => {
    if (error instanceof HTTPException) return context.text(error.message, error.status);
    return context.text(error.message, error instanceof HalflitError ? 409 : 500);
  });
  return app;
}
