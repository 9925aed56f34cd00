import { ChevronsUpDown, Trash2, UserPlus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describeGrantee,
  granteeOf,
  levelMeanings,
  type Grant,
  type Grantee,
} from '../../../main/contract/access.ts';
import type { ListedRoot } from '../../../main/contract/control/access.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Effects } from '../../components/effects.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Badge, Row } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { useEditGrant } from './grant-dialog.tsx';
import { RecordingRow } from './recording-row.tsx';

/** A folder, and who may do what in it. */
export function RootCard({ root }: { root: ListedRoot }): ReactNode {
  const { path: folder, grants, missing, clients } = root;
  const name = baseName(folder);
  const { ask } = useFeedback();
  const editGrant = useEditGrant();

  async function revoke(grantee?: Grantee): Promise<void> {
    const body = <Effects preview={await call('previewRevoke', { folder, grantee })} />;
    if (await ask({ title: `Revoke access to ${name}?`, body, verb: 'Revoke' }))
      await call('revokeGrants', { folder, grantee });
  }

  function grantRow(grant: Grant): ReactNode {
    const { level } = grant;
    const grantee = granteeOf(grant);
    const who = describeGrantee(grant, baseName);
    const initial = { folder, grantee, level: level === 'none' ? 'read' : level } as const;
    return (
      <div key={`${grant.kind} ${grant.name}`} className="row grant">
        <span className="row-text" title={grant.name}>
          <Visible text={who} />
          <span className="muted"> · {level === 'none' ? 'No access' : levelMeanings[level]}</span>
        </span>
        <div className="actions">
          <Action
            label={`${who} in ${name}: ${level}`}
            isDisabled={missing}
            run={() => editGrant(initial, false)}
          >
            <span className="level-name">{level}</span>
            <ChevronsUpDown />
          </Action>
          <Action
            look="quiet"
            label={`Revoke ${name} for ${who}`}
            isDisabled={level === 'none'}
            run={() => revoke(grantee)}
          >
            <X />
          </Action>
        </div>
      </div>
    );
  }

  return (
    <div className="card" role="group" aria-label={folder}>
      <Row
        title={
          <>
            <Visible text={name} />
            {missing && <Badge tone="bad">Missing</Badge>}
            {clients.map((client) => (
              <Badge key={client} tone="good">
                <Visible text={client} />
              </Badge>
            ))}
          </>
        }
        detail={<Code text={folder} />}
      >
        <Action
          look="quiet"
          label={`Let others into ${name}`}
          isDisabled={missing}
          run={() => editGrant({ folder, grantee: { kind: 'everyone' }, level: 'read' }, true)}
        >
          <UserPlus />
        </Action>
        <Action
          look="quiet"
          label={`Revoke ${name}`}
          isDisabled={grants.every(({ level }) => level === 'none')}
          run={() => revoke()}
        >
          <Trash2 />
        </Action>
      </Row>
      {grants.map(grantRow)}
      {!missing && <RecordingRow folder={folder} />}
    </div>
  );
}
