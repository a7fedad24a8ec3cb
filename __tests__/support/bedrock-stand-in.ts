/*
 * A loopback Bedrock runtime in front of the Anthropic stand-in, whose `answer` it takes. It recomputes the SigV4
 * signature and frames the stream as AWS does. `requests` has { url, headers, body } for every request, and
 * `accepted` those that Bedrock passed on. `retention: false` is an account that has not opted in to data retention.
 */
import { createHash, createHmac } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { startAnthropic } from './anthropic-stand-in.js';
import { forward, listen, sendJson } from './loopback.js';

export const AWS = {
  accessKeyId: 'standinkeyid',
  secretAccessKey: 'stand-in-secret',
  sessionToken: 'stand-in-session',
};
export const BEDROCK_KEY = 'stand-in-bedrock-key';
export const AWS_REGION = 'eu-west-1';

const ROUTE = /^\/model\/([^/]+)\/invoke-with-response-stream$/;
const PROFILE = /^(?:arn:.+\/)?(?:global|us|eu)\.anthropic\.(claude-.+?)(?:-v1(?::0)?)?$/;

/** Its id does not tell that it stands for Haiku 4.5. */
export const APPLICATION_PROFILE = 'arn:aws:bedrock:eu-west-1:1:application-inference-profile/a1b2c3';

/** Others may have joined these, but a client cannot count on it. */
const TAKES_STRICT = /^claude-(opus-5$|(opus|sonnet|haiku)-4-[56])/;
const ARN_VERSIONED = /^claude-(opus|sonnet|haiku)-4-[56]/;

export async function startBedrock({ answer, retention = true }) {
  const anthropic = await startAnthropic({ answer });
  const requests = [];
  const server = await listen(async (request, response) => {
    const { url, headers, raw } = request;
    const body = JSON.parse(raw);
    const refuse = (status, message) => sendJson(response, status, { message });
    requests.push({ url, headers, body });

    const id = ROUTE.exec(url)?.[1];
    if (!id) return response.writeHead(404).end('<UnknownOperationException/>');
    if (headers.authorization !== `Bearer ${BEDROCK_KEY}` && !isSigned(request)) {
      return refuse(403, `The signature does not match. x-amz-security-token:${headers['x-amz-security-token']}`);
    }
    if ('model' in body || 'stream' in body) return refuse(400, 'Malformed input request: extraneous key');
    const given = decodeURIComponent(id);
    const model = given === APPLICATION_PROFILE ? 'claude-haiku-4-5' : PROFILE.exec(given)?.[1];
    const version = ARN_VERSIONED.test(model) ? 'bedrock-2023-05-31' : '2026-10-21';
    if (![version, 'bedrock-2023-05-31'].includes(body.anthropic_version)) {
      return refuse(400, `Invalid API version: ${body.anthropic_version}`);
    }
    if (model === 'claude-opus-5-6' && !retention) {
      return refuse(400, "data retention mode 'default' is not available for this model");
    }
    if (body.tools.some((tool) => 'strict' in tool) && !TAKES_STRICT.test(model)) {
      return refuse(400, 'tools.0.custom.strict: Extra inputs are not permitted');
    }
    const passed = { anthropic_version: '2026-10-21', model: model ?? 'no profile', stream: true };
    const upstream = await forward(anthropic, { ...body, ...passed });
    if (upstream.status === 404) return refuse(400, 'The provided model identifier is invalid.');
    if (!upstream.ok) return refuse(upstream.status, (await upstream.json()).error.message);

    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    const events = [...(await upstream.text()).matchAll(/^data: (.+)$/gm)].map(([, data]) => JSON.parse(data));
    response.end(Buffer.concat(events.map(frameOf)));
  });
  return {
    url: server.url,
    requests,
    accepted: anthropic.requests,
    close: () => Promise.all([server.close(), anthropic.close()]),
  };
}

function isSigned({ url, headers, raw }) {
  const [, keyId, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=([^/]+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ??
    [];
  const date = headers['x-amz-date'];
  if (keyId !== AWS.accessKeyId || headers['x-amz-security-token'] !== AWS.sessionToken) return false;
  if (scope !== `${date.slice(0, 8)}/${AWS_REGION}/bedrock/aws4_request`) return false;

  const sha256 = (data) => createHash('sha256').update(data).digest('hex');
  const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = ['POST', path, '', signed.join(''), names, sha256(raw)].join('\n');
  const key = scope.split('/').reduce(hmac, `AWS4${AWS.secretAccessKey}`);
  return signature === hmac(key, ['AWS4-HMAC-SHA256', date, scope, sha256(canonical)].join('\n')).toString('hex');
}

function frameOf(event) {
  if (event.type === 'error') {
    return frame({ ':message-type': 'exception', ':exception-type': event.error.type }, event.error);
  }
  const bytes = Buffer.from(JSON.stringify(event)).toString('base64');
  return frame({ ':message-type': 'event', ':event-type': 'chunk' }, { bytes });
}

/** Two lengths and their checksum, string headers, the payload, and a checksum of it all. */
function frame(headers, payload) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const checked = (...parts) => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);
  const head = Buffer.concat(
    Object.entries({ ...headers, ':content-type': 'application/json' }).flatMap(([name, value]) =>
      [[name.length], name, [7, 0, value.length], value].map((part) => Buffer.from(part)),
    ),
  );
  const data = Buffer.from(JSON.stringify(payload));
  return checked(checked(uint32(16 + head.length + data.length), uint32(head.length)), head, data);
}
