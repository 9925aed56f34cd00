import type { ReactNode } from 'react';
import type { Preview } from '../../main/contract/control/access.ts';
import { call, type Input } from '../api/call.ts';
import { useFeedback } from './feedback.tsx';
import { Problem } from './layout.tsx';
import { Visible } from './visible.tsx';

export function Effects({ preview }: { preview: Preview }): ReactNode {
  return (
    <>
      {preview.warnings.map((warning) => (
        <Problem key={warning} tone="warn" text={warning} />
      ))}
      {preview.effects.map((effect) => (
        <p key={effect}>
          <Visible text={effect} />
        </p>
      ))}
    </>
  );
}

/** Returns a function that is true if there is nothing to warn of, or the user goes on anyway. */
export function useConfirmWarnings(): (preview: Preview) => Promise<boolean> {
  const { ask } = useFeedback();
  return async (preview) =>
    preview.warnings.length === 0 ||
    ask({ title: 'Allow this much?', body: <Effects preview={preview} />, verb: 'Allow anyway' });
}

/** Returns a function that sets a grant, after any warning. */
export function useSetGrant(): (grant: Input<'setGrant'>) => Promise<void> {
  const confirmWarnings = useConfirmWarnings();
  return async (grant) => {
    if (await confirmWarnings(await call('previewGrant', grant))) await call('setGrant', grant);
  };
}
