// The build that Octokit's throttling already loads. It ships no types of its own.
declare module 'bottleneck/light.js' {
  export { default } from 'bottleneck';
}
