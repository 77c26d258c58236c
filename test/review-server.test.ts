import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { computeInitialReserveSize } from '../src/review/server/reserve.ts';
import { CLI_PATH, runCli, runExpectingError, spawnCli } from './helpers/cli.ts';
import { fillOpenVerdicts } from './helpers/review.ts';
import { buildReviewArgs, readVerdicts, writeClusters } from './helpers/review-input.ts';
import { type ServerProcess, startServer } from './helpers/serve.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords } from './helpers/verdicts.ts';

const { directory, path } = createTemporaryDirectory();
const INPUT = writeClusters(path('one.csv'));
const WAIT = { timeout: 30_000 };

const fetchJson = async (url) => (await fetch(url)).json();
const postJson = (url, body = {}) =>
  fetch(url, { method: 'POST', headers: { origin: new URL(url).origin }, body: JSON.stringify(body) });

describe('the server', () => {
  const file = path('server.csv');
  let server: ServerProcess;
  beforeAll(async () => {
    server = await startServer(buildReviewArgs(INPUT, file));
  });
  afterAll(() => server.stop());

  const sendRequest = (address, { body, ...headers } = {}) =>
    new Promise((resolve, reject) => {
      const method = body ? 'POST' : 'GET';
      request(new URL(address, server.url), { method, headers }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body);
    });

  test('rejects requests with a wrong token, host or origin', async () => {
    const { origin, port, hostname } = new URL(server.url);
    const { cards } = await fetchJson(`${server.url}view`);
    const body = JSON.stringify({ id: cards[0].id, from: '', to: 'yes' });
    const routes = ['view', 'search', `card?id=${cards[0].id}`, 'result?format=csv'];
    const statuses = await Promise.all([
      sendRequest('/'),
      ...routes.flatMap((route) => [
        sendRequest(`/${route}`),
        sendRequest(`/${'0'.repeat(32)}/${route}`),
        sendRequest(route, { host: `other.test:${port}` }),
        sendRequest(route, { origin: 'http://other.test' }),
      ]),
      sendRequest(`/${'0'.repeat(32)}/verdict`, { body, origin }),
      sendRequest('result?format=csv', { body }),
      sendRequest('verdict', { body }),
      sendRequest('verdict', { body, origin: 'null' }),
      sendRequest('verdict', { body, origin: 'http://127.0.0.1:1' }),
      sendRequest('verdict', { body, host: `other.test:${port}`, origin: `http://other.test:${port}` }),
    ]);
    const { total } = await fetchJson(`${server.url}search`);
    expect([hostname, new Set(statuses), total]).toEqual(['127.0.0.1', new Set([403]), 0]);
    const postVerdict = (text) => sendRequest('verdict', { body: text, origin });
    expect([await postVerdict('{'), await postVerdict(body.replace('yes', '=1')), await postVerdict(body)]).toEqual([
      400, 409, 200,
    ]);
    expect(await postVerdict(body.replace('yes', 'no'))).toBe(409);
    await expect.poll(() => readVerdicts(file), WAIT).toEqual([[cards[0].name, 'yes']]);
  });

  test('accepts a chunked request, and rejects an oversized or malformed one with a client error', async () => {
    const { origin } = new URL(server.url);
    const { cards } = await fetchJson(`${server.url}view`);
    const createBody = (noteLength) =>
      JSON.stringify({ id: cards[0].id, from: '', to: 'no', note: 'x'.repeat(noteLength) });
    const chunked = { origin, 'transfer-encoding': 'chunked' };
    expect([
      await sendRequest('verdict', { origin, body: createBody(70_000) }),
      await sendRequest('verdict', { ...chunked, body: createBody(70_000) }),
      await sendRequest('verdict', { ...chunked, body: createBody(2_001) }),
      await sendRequest('verdict', { ...chunked, body: createBody(2_000) }),
      await sendRequest('view?after=x'),
      await sendRequest('search?offset=-1'),
      await sendRequest('result?format=../one.csv'),
      await sendRequest('result?format=csv'),
      await sendRequest('card?id=none'),
    ]).toEqual([413, 413, 400, 200, 400, 400, 400, 409, 409]);
  });

  test('rejects a busy port, standard input, and --port without --serve', async () => {
    const args = ['review', ...buildReviewArgs(INPUT, path('never.csv'))];
    expect(await runExpectingError([...args, '--serve', '--port', new URL(server.url).port])).toMatch(/is in use/);
    expect(await runExpectingError([...args.with(1, '-'), '--serve'])).toMatch(/Save standard input to a file/);
    expect(await runExpectingError([...args, '--port', '8123'])).toMatch(/--serve/);
  });
});

test('a search pages through every verdict, and a view has only the entries that changed', async () => {
  const args = buildReviewArgs(INPUT, path('many.csv'));
  await runCli(['review', ...args, '--next', '120']);
  const records = fillOpenVerdicts(path('many.csv'), (row) => (row % 8 === 0 ? 'yes' : 'no'));
  const { url, stop } = await startServer(args);
  onTestFinished(() => stop());
  const view = await fetchJson(`${url}view`);
  const nameById = new Map(view.changedEntries.map(({ id, name }) => [id, name]));
  const searchNames = async (query) =>
    (await fetchJson(`${url}search?${new URLSearchParams(query)}`)).matches.map(({ id }) => nameById.get(id));
  const selectNames = (predicate) => records.flatMap((record) => (predicate(record) ? record.id : [])).reverse();
  const pages = await Promise.all([0, 50, 100].map((offset) => searchNames({ offset })));
  expect(pages.flat()).toEqual(selectNames(() => true));
  expect(await searchNames({ filter: 'hits', query: '">2 ONERROR' })).toEqual(
    selectNames(({ verdict, text }) => verdict === 'yes' && text.endsWith('2')),
  );
  expect([path('many.csv'), path('none.csv')].map(computeInitialReserveSize)).toEqual([2, 0]);
  const { id } = view.cards[0];
  const next = await (await postJson(`${url}verdict?after=${view.version}`, { id, from: '', to: 'no' })).json();
  expect(next.changedEntries.map((entry) => [entry.id, entry.verdict])).toEqual([[id, 'no']]);
});

test('on SIGINT it writes the sheet, removes its downloads, and prints a command that gives the same table', async () => {
  const [input, file] = ["it's $HOME; (1).csv", 'my review.csv'];
  writeClusters(path(input));
  mkdirSync(path('temporary'));
  const options = { cwd: directory, env: { TMPDIR: path('temporary') } };
  const { child, done } = spawnCli(['review', ...buildReviewArgs(input, file), '--serve', '--seed', '3'], options);
  onTestFinished(() => void child.kill());
  const url = String(await once(child.stdout, 'data')).trim();
  const { cards, command } = await fetchJson(`${url}view`);
  await postJson(`${url}verdict`, { id: cards[0].id, from: '', to: 'no' });
  await postJson(`${url}result?format=csv`);
  const download = await (await fetch(`${url}result?format=csv`)).text();
  await postJson(`${url}verdict`, { id: cards[0].id, from: 'no', to: 'no', note: 'last change' });
  child.kill('SIGINT');
  const { code, stderr } = await done;
  expect([code, stderr.trimEnd().split('\n').at(-1)]).toEqual([0, command]);
  expect(readRecords(path(file))[0]).toMatchObject({ verdict: 'no', note: 'last change' });
  expect(readdirSync(path('temporary'))).toEqual([]);

  const script = `halflit() { "$NODE" "$CLI" "$@" --quiet; }; ${command}`;
  execFileSync('sh', ['-c', script], { cwd: directory, env: { NODE: process.execPath, CLI: CLI_PATH } });
  expect(download).toBe(readFileSync(path('scored.csv'), 'utf8'));
  expect(readFileSync(path('report.html'), 'utf8')).toContain('<!doctype html>');
});
