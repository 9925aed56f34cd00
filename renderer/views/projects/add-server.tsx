import { useState, type ReactNode } from 'react';
import { baseName, visibleText } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Problem, Row } from '../../components/layout.tsx';
import { Visible } from '../../components/visible.tsx';
import { EntryLines } from './trust-review.tsx';

const hint = 'https://example.com/mcp\nnpx some-server --flag\n{ "mcpServers": { … } }';

/** Stays open after a mistake, so that nothing typed is lost. */
export function AddServer({ onClose }: { onClose: () => void }): ReactNode {
  const projects = useProjects();
  const [chosen, setChosen] = useState<string>();
  const [name, setName] = useState('');
  const [text, setText] = useState('');
  const project = (chosen ?? projects[0]) || null;

  async function add(): Promise<void> {
    const { names } = await call('addServers', {
      project,
      snippet: toSnippet(text.trim()),
      name: name.trim() || undefined,
    });
    onClose();
    // Each one's row shows how its test goes.
    await Promise.all(names.map((each) => call('testServer', { project, name: each })));
  }

  return (
    <div className="card request add-server" role="group" aria-label="Add a server">
      <h2>Add a server</h2>
      <label className="field">
        For
        <select value={project ?? ''} onChange={({ target }) => setChosen(target.value)}>
          {projects.map((each) => (
            <option key={each} value={each}>
              {visibleText(each)}
            </option>
          ))}
          <option value="">Every project</option>
        </select>
      </label>
      <label className="field">
        Name
        <input
          type="text"
          value={name}
          placeholder="Not needed for JSON"
          onChange={({ target }) => setName(target.value)}
        />
      </label>
      <label className="field">
        Its address, its command, or JSON
        <textarea
          rows={5}
          spellCheck={false}
          value={text}
          placeholder={hint}
          onChange={({ target }) => setText(target.value)}
        />
      </label>
      <p className="muted">
        What you add is trusted. A token in it becomes a secret, and stays out of the manifest.
      </p>
      <div className="actions">
        <Action run={async () => onClose()}>Close</Action>
        <Action look="primary" isDisabled={text.trim() === ''} run={add}>
          Add and test
        </Action>
      </div>
      <Importable from={project} />
    </div>
  );
}

function Importable({ from }: { from: string | null }): ReactNode {
  const { data, refetch } = useLive('listImportable', { project: from });
  return (
    <>
      {data?.servers.map(({ source, project, entry }) => (
        <Row
          key={`${project} ${entry.name}`}
          title={
            <Visible
              text={`${entry.name}, from ${source}, for ${project ? baseName(project) : 'every project'}`}
            />
          }
          detail={<EntryLines entry={entry} />}
        >
          <Action
            label={`Import ${entry.name}`}
            run={() =>
              call('importServer', { from, project, name: entry.name, hash: entry.hash }).finally(
                refetch,
              )
            }
          >
            Import
          </Action>
        </Row>
      ))}
      {data?.problems.map((problem) => (
        <Problem key={problem} text={problem} tone="warn" />
      ))}
    </>
  );
}

function useProjects(): string[] {
  const connections = useLive('status', {}).data?.connections ?? [];
  const roots = useLive('listRoots', {}).data ?? [];
  return [
    ...new Set([
      ...connections.flatMap(({ project }) => project ?? []),
      ...roots.map(({ path }) => path),
    ]),
  ];
}

function toSnippet(text: string): string {
  if (/^(\{|\/[/*]|"[^"]*"\s*:)/.test(text)) return text;
  if (/^https?:\/\/\S+$/i.test(text)) return JSON.stringify({ url: text });
  const [command, ...args] = (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replaceAll(/(["'])(.*?)\1/g, '$2'),
  );
  return JSON.stringify({ command, args });
}
