import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Figures, Stats } from '../../contract/stats.js';
import '../styles/chart.css';

export interface Measure {
  title: string;
  of(figures: Figures): number | undefined;
  show(value: number): string;
  isBad?: boolean;
}

function moment(time: string): string {
  return new Date(time).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  });
}

/** The figure is the whole period's, or that of the bar under the pointer. */
export function Chart({ stats, measure }: { stats: Stats; measure: Measure }): VNode {
  const [pointed, setPointed] = useState<Stats['buckets'][number]>();
  const { title, of, show, isBad } = measure;
  const peak = Math.max(0, ...stats.buckets.map((bucket) => of(bucket) ?? 0));
  const figure = of(pointed ?? stats.totals);
  return (
    <section class={isBad ? 'card chart is-bad' : 'card chart'}>
      <h2 class="muted">{title}</h2>
      <strong>{figure === undefined ? '–' : show(figure)}</strong>
      <svg
        viewBox={`0 0 ${stats.buckets.length} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title} over time, at most ${show(peak)}`}
        onPointerLeave={() => setPointed(undefined)}
      >
        {stats.buckets.map((bucket, index) => {
          const value = of(bucket);
          const height = value ? Math.max(2, (100 * value) / peak) : 0;
          return (
            <g key={bucket.start} onPointerEnter={() => setPointed(bucket)}>
              <rect class="slot" x={index} width="1" height="100" />
              <rect x={index + 0.15} y={100 - height} width="0.7" height={height} />
            </g>
          );
        })}
      </svg>
      <div class="spread">
        <small>{pointed ? moment(pointed.start) : `Since ${moment(stats.since)}`}</small>
        <small>Peak {show(peak)}</small>
      </div>
    </section>
  );
}
