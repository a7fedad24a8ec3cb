import vm from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/**
 * Jest's own environment, on a plain global object. Jest wraps its global in a proxy, through which every use of
 * `Object`, `Array` or `Math` must pass. Before Node 20.18 the constant is missing, and tests only run more slowly.
 */
export default class extends TestEnvironment {
  constructor(config, context) {
    const { createContext } = vm;
    vm.createContext = () => createContext(vm.constants?.DONT_CONTEXTIFY);
    try {
      super(config, context);
    } finally {
      vm.createContext = createContext;
    }
    // Jest asks for 100 frames, which the parsers would collect for each of their thousands of errors.
    this.global.Error.stackTraceLimit = 20;
  }
}
