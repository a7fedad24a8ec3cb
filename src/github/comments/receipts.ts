import { z } from 'zod';
import { ask, decideThenAct } from '../api/request.js';
import { ownComments, type Comment, type Conversation } from './conversation.js';

export function findReceipts(conversation: Conversation, among: Comment[]): Promise<Comment[]> {
  return ownComments(conversation.github, among, markerOf(conversation));
}

/** A receipt counts once however often it is posted, so a retry has nothing to look for. */
export async function postReceipt(conversation: Conversation, text: string): Promise<void> {
  const { github, pullNumber } = conversation;
  const request = { ...github.repo, issue_number: pullNumber, body: `${markerOf(conversation)}\n${text}` };
  const write = async () => {
    await ask({ to: 'leave a note of it', needs: 'pull-requests: write' }, z.unknown(), () =>
      github.octokit.rest.issues.createComment(request),
    );
  };
  await decideThenAct(github, () => Promise.resolve(), write);
}

function markerOf({ name }: Conversation): string {
  return `<!-- ${name} receipt -->`;
}
