import { rounded, sumOf } from '../statistics.js';
import { grade, type Grading } from './reward.js';
import type { Action, Task } from './tasks.js';

const ATTEMPTS = 3;

export interface Attempt {
  task_index: number;
  task_type: string;
  /** Counts from 1 within its task. */
  step: number;
  action: Action;
  grading: Grading;
}

/** All that a player is shown. */
export interface Observation {
  code_snippet: string;
  language: string;
  history: { task_index: number; action: Action; reward: number }[];
  task_type: string;
  task_index: number;
  task_description: string;
  max_steps: number;
  /** Attempts already made at this task. */
  step: number;
}

/** One pass over the tasks. A task ends with its last attempt, or sooner with a full reward. */
export class Episode {
  readonly attempts: Attempt[] = [];

  constructor(private readonly tasks: readonly Task[]) {}

  get done(): boolean {
    return this.tasks.every((_, index) => this.hasEnded(index));
  }

  /** For each task; 0 for one not yet tried. */
  get bestRewards(): number[] {
    return this.tasks.map((_, index) => Math.max(0, ...this.attemptsAt(index).map(({ grading }) => grading.reward)));
  }

  get score(): number {
    return rounded(sumOf(this.bestRewards, (reward) => reward) / this.tasks.length);
  }

  observe(): Observation {
    const { task, index } = this.current();
    return {
      code_snippet: task.code,
      language: task.language,
      history: this.attempts.map(({ task_index, action, grading }) => ({ task_index, action, reward: grading.reward })),
      task_type: task.type,
      task_index: index,
      task_description: task.description,
      max_steps: ATTEMPTS,
      step: this.attemptsAt(index).length,
    };
  }

  /** Returns the reward. Only for an episode that is not done. */
  step(action: Action): number {
    const { task, index } = this.current();
    const earlier = this.attemptsAt(index).map((attempt) => attempt.action);
    const grading = grade(action, task, this.tasks, earlier);
    this.attempts.push({ task_index: index, task_type: task.type, step: earlier.length + 1, action, grading });
    return grading.reward;
  }

  /** The first task that has not ended, or else the last. */
  private current(): { task: Task; index: number } {
    const index = this.tasks.findIndex((_, at) => at === this.tasks.length - 1 || !this.hasEnded(at));
    const task = this.tasks[index];
    if (!task) throw new Error('An episode needs a task');
    return { task, index };
  }

  private hasEnded(index: number): boolean {
    const attempts = this.attemptsAt(index);
    return attempts.length >= ATTEMPTS || attempts.some(({ grading }) => grading.reward === 1);
  }

  private attemptsAt(index: number): Attempt[] {
    return this.attempts.filter(({ task_index }) => task_index === index);
  }
}
