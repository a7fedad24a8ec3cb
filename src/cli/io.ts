import type { TerminalOptions } from '../render/terminal/screen.js';

/** All that a command knows of its process. Results go to `out`; everything else goes to stderr. */
export interface Io {
  env: Record<string, string | undefined>;
  cwd: string;
  stdin: NodeJS.ReadStream;
  style: TerminalOptions;
  /** Both end the text with a line feed. Untrusted text must already be inert. */
  out(text: string): void;
  note(text: string): void;
  /** One line that the next output replaces. Shown only on a terminal. */
  progress(text: string): void;
  /** Resolves when the user asks the program to stop. */
  interrupted(): Promise<unknown>;
  exit(code: number): void;
}

const ERASE_LINE = '\r\u001B[2K';
const WIDEST = 120;

export function processIo(host: NodeJS.Process): Io {
  const { env, stdout, stderr } = host;
  const capable = (stream: NodeJS.WriteStream) => stream.isTTY && env.TERM !== 'dumb';
  const forced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== '0';
  let showingProgress = false;

  const writeTo = (stream: NodeJS.WriteStream) => (text: string) => {
    if (showingProgress) stderr.write(ERASE_LINE);
    showingProgress = false;
    stream.write(text.endsWith('\n') ? text : `${text}\n`);
  };

  return {
    env,
    cwd: host.cwd(),
    get stdin() {
      return host.stdin;
    },
    style: {
      color: !env.NO_COLOR && (forced || capable(stdout)),
      width: Math.min((stdout.isTTY && stdout.columns) || 100, WIDEST),
    },
    out: writeTo(stdout),
    note: writeTo(stderr),
    progress(text) {
      if (!capable(stderr)) return;
      stderr.write(`${ERASE_LINE}${text}`);
      showingProgress = true;
    },
    interrupted: () => new Promise((resolve) => host.once('SIGINT', resolve).once('SIGTERM', resolve)),
    exit(code) {
      host.exitCode = code;
    },
  };
}
