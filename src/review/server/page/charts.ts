import { areaY, dot, gridY, lineY, type PlotOptions, plot, ruleX } from '@observablehq/plot';
import type { RoundEstimate } from '../protocol.ts';
import { formatCompact, listPowersOfTen } from './axes.ts';

/** More points than this are closer than a pixel. */
const MAX_POINTS = 300;

const formatIntegerTick = (tick: number): string => (Number.isInteger(tick) ? formatCompact(tick) : '');

/** The x axis spans `verdictCount` verdicts. Screen readers get the figures from the adjacent text. */
function drawChart(verdictCount: number, y: PlotOptions['y'], marks: PlotOptions['marks']): Element {
  const axis = { tickSize: 0, tickFormat: formatIntegerTick, labelAnchor: 'center', labelArrow: 'none' } as const;
  return plot({
    width: 320,
    height: 138,
    marginLeft: 48,
    marginRight: 12,
    marginTop: 10,
    marginBottom: 34,
    style: 'font: inherit; width: 100%',
    x: { domain: [0, Math.max(10, verdictCount)], ticks: 4, ...axis, label: 'Verdicts' },
    y: { ticks: 3, ...axis, ...y },
    marks,
  });
}

/** `hits[n]` is the number of hits among the first n verdicts. */
export function drawHitsChart(hits: number[]): Element {
  const [verdictCount, hitCount] = [hits.length - 1, hits[hits.length - 1]];
  const step = Math.ceil(hits.length / MAX_POINTS);
  const points = [...hits.entries()].filter(([index]) => index % step === 0 || index === verdictCount);
  return drawChart(verdictCount, { label: 'Hits', domain: [0, Math.max(5, hitCount)], nice: 3 }, [
    gridY({ ticks: 3 }),
    areaY(points, { x: '0', y: '1', fill: 'var(--hit)', fillOpacity: 0.14 }),
    lineY(points, { x: '0', y: '1', stroke: 'var(--hit)', strokeWidth: 2 }),
    dot([[verdictCount, hitCount]], { fill: 'var(--hit)', r: 3.5 }),
  ]);
}

export function drawEstimateChart(estimates: RoundEstimate[], verdictCount: number, label: string): Element {
  const maxCount = Math.max(5, ...estimates.map(({ high }) => high));
  const last = estimates.slice(-1);
  // An early bound may be many times the later ones, which a linear scale would flatten.
  const isLogScale = maxCount > 10 * Math.max(5, last[0].high);
  const ticks = isLogScale ? [0, ...listPowersOfTen(maxCount).slice(1)] : 3;
  const scale: PlotOptions['y'] = isLogScale ? { type: 'symlog', constant: 5, ticks } : { nice: 3 };
  return drawChart(Math.max(verdictCount, last[0].verdicts), { label, domain: [0, maxCount], ...scale }, [
    gridY({ ticks }),
    areaY(estimates, { x: 'verdicts', y1: 'low', y2: 'high', fill: 'var(--known)', fillOpacity: 0.18 }),
    ruleX(last, { x: 'verdicts', y1: 'low', y2: 'high', stroke: 'var(--known)', strokeOpacity: 0.5, strokeWidth: 2 }),
    lineY(estimates, { x: 'verdicts', y: 'estimate', stroke: 'var(--known)', strokeWidth: 2 }),
    dot(last, { x: 'verdicts', y: 'estimate', fill: 'var(--known)', r: 3.5 }),
  ]);
}
