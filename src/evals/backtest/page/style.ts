export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1c2128; --muted: #59636e; --edge: #d8dde3;
  --accent: #1f5fd1; --good: #17703a; --warn: #8a5a00; --bad: #c0262d; --added: #e4f7e9; --removed: #fdebea;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #181d24; --ink: #e4e9ef; --muted: #9aa5b1; --edge: #303843;
    --accent: #79b0ff; --good: #62cf85; --warn: #e3b341; --bad: #ff8b84; --added: #15301f; --removed: #3a1d1f;
  }
}
* { box-sizing: border-box; margin: 0; min-width: 0; }
body { background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 76rem; margin: auto; padding: 2rem clamp(.75rem, 3vw, 2rem) 4rem; }
h1 { font-size: 1.75rem; line-height: 1.2; margin-bottom: .5rem; }
h2 { font-size: 1.2rem; margin: 2.25rem 0 .6rem; }
h3 { font-size: 1rem; }
ul { padding-left: 1.2rem; }
code, pre, figure { font: .8rem/1.55 var(--mono); }
.muted { color: var(--muted); font-weight: 400; }
.card { background: var(--card); border: 1px solid var(--edge); border-radius: 8px; padding: .9rem 1rem; }
.tag { border: 1px solid; border-radius: 1em; padding: 0 .5em; font-size: .75rem; white-space: nowrap; }
.high, .problem { color: var(--bad); }
.medium { color: var(--warn); }
.low { color: var(--muted); }
.found { color: var(--accent); font-weight: 600; }
.later { color: var(--good); font-weight: 600; }

.headlines { display: grid; grid-template-columns: repeat(3, 1fr); gap: .75rem; margin: 1.25rem 0 .75rem; }
.headlines b { display: block; font-size: 2rem; line-height: 1.25; }
.caveats { font-size: .85rem; }
.advice { display: grid; grid-template-columns: 2fr 1fr; gap: 1rem; align-items: start; }
.advice pre { padding: .5rem .75rem; font-size: .9rem; white-space: pre-wrap; }

.chart { list-style: none; margin-top: .75rem; font-size: .85rem; font-variant-numeric: tabular-nums; }
.chart li { display: grid; grid-template-columns: 15rem 1fr 9.5rem 4.5rem 16rem; column-gap: 1rem; align-items: center; }
.chart svg { width: 100%; height: 1.8rem; overflow: visible; grid-column: 2; color: var(--accent); }
.chart text { fill: var(--muted); font-size: .7rem; text-anchor: middle; }
.chart circle { fill: currentColor; }
.chart .silent svg, .chart .silent > span:not(.rule) { color: var(--muted); }
.grid { stroke: var(--edge); }
.limit { stroke: var(--bad); stroke-dasharray: 4 3; }
.interval { stroke: currentColor; stroke-width: 9; opacity: .3; }

.changes { display: grid; gap: .75rem; }
.caught article { border-left: 4px solid var(--good); }
.missed article, .unreviewed article { border-left: 4px solid var(--bad); }
.noise article { border-left: 4px solid var(--warn); }
.quiet .changes { gap: .35rem; }
.quiet article { padding: .45rem 1rem; }
.quiet h3 { font-size: .9rem; font-weight: 400; }
article header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; column-gap: 1rem; }
article header p { font-size: .85rem; }
.pair, details { border-top: 1px solid var(--edge); margin-top: .7rem; padding-top: .7rem; }
.pair { display: grid; grid: auto auto / auto-flow 1fr; gap: .5rem 1rem; align-items: start; }
.fix .muted, summary .muted { display: inline-block; }
summary { cursor: pointer; }
details figure, figure + figure { margin-top: .5rem; }
figure { border: 1px solid var(--edge); border-radius: 6px; overflow: hidden; }
figcaption { background: var(--page); border-bottom: 1px solid var(--edge); color: var(--muted); padding: .2rem .6rem; }
.line { display: grid; grid-template-columns: 7.5ch 1fr; column-gap: 1ch; white-space: pre-wrap; }
.line span { color: var(--muted); text-align: right; white-space: pre; user-select: none; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.marked { box-shadow: inset 4px 0 var(--accent); font-weight: 700; }
.marked code { font-weight: inherit; }

@media (max-width: 64rem) {
  .chart li { grid-template-columns: 1fr auto; padding: .35rem .6rem; }
  .chart li + li { border-top: 1px solid var(--edge); }
  .chart svg { grid-area: 2 / 1 / 3 / 3; height: 1.2rem; }
  .chart .caught { grid-area: 3 / 2; text-align: right; }
  .chart .standing { grid-area: 3 / 1 / 4 / 3; padding-right: 4.5rem; }
}
@media (max-width: 44rem) {
  .headlines, .advice { grid-template-columns: 1fr; }
  .pair { grid: none / 1fr; }
  .fix { margin-top: .4rem; }
  .card { padding: .75rem .6rem; }
  figure, figure code { font-size: .72rem; }
}
`;
