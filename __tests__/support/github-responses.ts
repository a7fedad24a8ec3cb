import { errorPayload } from './github-payloads.js';

export const REPO = '/repos/{owner}/{repo}';

export const refusal = (status, message, errors = undefined) => ({
  status,
  body: errorPayload(message, errors),
});

export function ok(body) {
  return { status: 200, body };
}

export function remove(comments, id) {
  const index = comments.findIndex((comment) => comment.id === Number(id));
  if (index < 0) return refusal(404, 'Not Found');
  comments.splice(index, 1);
  return { status: 204 };
}

export function page(url, items, payload) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const number = Number(url.searchParams.get('page') ?? 1);
  const last = Math.ceil(items.length / size);
  const link = (rel, target) => {
    const address = new URL(url);
    address.searchParams.set('page', target);
    return `<${address}>; rel="${rel}"`;
  };
  const links = [
    ...(number > 1 ? [link('prev', number - 1), link('first', 1)] : []),
    ...(number < last ? [link('next', number + 1), link('last', last)] : []),
  ];
  const body = items.slice((number - 1) * size, number * size).map(payload);
  return { status: 200, body, headers: links.length > 0 ? { link: links.join(', ') } : {} };
}
