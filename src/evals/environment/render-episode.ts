import { inertLine } from '../../render/inert.js';
import { renderTable } from '../../render/terminal/table.js';
import type { Episode } from './episode.js';

const figure = (share: number) => share.toFixed(3);

export function renderEpisode({ attempts, bestRewards, score }: Episode, answeredBy: string): string {
  const table = renderTable(
    ['Task', 'Attempt', 'Overlap', 'Severity', 'Suggestion', 'Penalties', 'Reward', 'Missed'],
    attempts.map(({ task_type, step, grading }) => [
      task_type,
      step,
      ...[grading.overlap, grading.severity, grading.suggestion].map(figure),
      grading.penalties.join(', '),
      figure(grading.reward),
      grading.missed.join(', '),
    ]),
  );
  const best = bestRewards.map(figure).join(', ');
  return `${table}\n\nScore ${figure(score)}, the mean of ${best}. Answered by ${inertLine(answeredBy)}.`;
}
