import type { Level } from '../../contract/access.ts';
import type { accessMethods, Preview } from '../../contract/control/access.ts';
import type { Handlers } from '../../contract/control/method.ts';
import type { requestMethods } from '../../contract/control/requests.ts';
import type { Services } from '../wiring/services.ts';
import type { StoreMethod } from './store-handlers.ts';

type AccessMethods = Omit<typeof accessMethods, StoreMethod> & typeof requestMethods;

export function accessHandlers(services: Services): Handlers<AccessMethods> {
  const { approvals, refusals, requests, launcher } = services;
  const { availability: sandbox } = launcher.sandbox;
  const assertAvailable = async (level: Level | undefined): Promise<void> => {
    if (level === 'sandboxed') await sandbox.require();
  };

  return {
    getSandboxProblem: async ({ test }) =>
      (test ? await sandbox.problem() : sandbox.lastProblem) ?? null,
    previewGrant: (grant) => previewOf(approvals.planGrant(grant)),
    async setGrant(grant) {
      await assertAvailable(grant.level);
      approvals.planGrant(grant).apply();
    },
    previewRevoke: (revoke) => previewOf(approvals.planRevoke(revoke)),
    revokeGrants: (revoke) => approvals.planRevoke(revoke).apply(),
    clearRefusal: (refusal) => refusals.clear(refusal),
    previewRequest: ({ id, ...choices }) => previewOf(requests.get(id).plan(choices)),
    async allowRequest({ id, ...choices }) {
      await assertAvailable(choices.level);
      await requests.allow(id, choices);
    },
    refuseRequest: ({ id }) => requests.refuse(id),
  };
}

function previewOf({ effects, warnings }: Preview): Preview {
  return { effects, warnings };
}
