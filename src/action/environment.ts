import { InputError } from '../domain/errors.js';

/** What the runner says about this run. */
interface Environment {
  eventName: string;
  eventPath: string;
  repo: { owner: string; repo: string };
  apiUrl: string;
  repositoryUrl: string;
  runUrl: string | null;
  /** Where a checkout would be. */
  workspace: string | null;
}

export function readEnvironment(variables: NodeJS.ProcessEnv): Environment {
  const optional = (name: string) => variables[name] || null;
  const required = (name: string) => {
    const value = optional(name);
    if (value === null) throw new InputError(`${name} is not set; run the Action in a workflow, or use the CLI.`);
    return value;
  };

  const [owner, repo] = required('GITHUB_REPOSITORY').split('/');
  if (!owner || !repo) throw new InputError('GITHUB_REPOSITORY must have the form owner/name.');
  const repositoryUrl = `${optional('GITHUB_SERVER_URL') ?? 'https://github.com'}/${owner}/${repo}`;
  const runId = optional('GITHUB_RUN_ID');
  return {
    eventName: required('GITHUB_EVENT_NAME'),
    eventPath: required('GITHUB_EVENT_PATH'),
    repo: { owner, repo },
    apiUrl: optional('GITHUB_API_URL') ?? 'https://api.github.com',
    repositoryUrl,
    runUrl: runId && `${repositoryUrl}/actions/runs/${runId}`,
    workspace: optional('GITHUB_WORKSPACE'),
  };
}
