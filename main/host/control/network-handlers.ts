import type { Handlers } from '../../contract/control/method.ts';
import type { networkMethods } from '../../contract/control/network.ts';
import type { Services } from '../wiring/services.ts';

export function networkHandlers({
  networkRules,
  networks,
}: Services): Handlers<typeof networkMethods> {
  return {
    listNetworkRules: () => networkRules.list(),
    async allowHost(rule) {
      const host = networkRules.set({ ...rule, isAllowed: true });
      await networks.settle();
      return host;
    },
    async removeNetworkRule({ scope, host }) {
      networkRules.remove(scope, host);
      await networks.settle();
    },
  };
}
