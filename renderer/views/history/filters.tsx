import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EntryKind } from '../../../main/contract/control/history.ts';
import { baseName, visibleText } from '../../../main/contract/wording.ts';
import type { Input } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';

export type Filter = Input<'listHistory'>;

interface FilterProps {
  filter: Filter;
  onChange: (part: Filter) => void;
}

const kinds: [EntryKind, string][] = [
  ['batch', 'Edits'],
  ['command', 'Commands'],
  ['outside', 'Outside changes'],
  ['call', 'Server calls'],
];

export function ProjectChoice({ filter, onChange }: FilterProps): ReactNode {
  const projects = useLive('listHistoryFilters', {}).data?.projects ?? [];
  const isAmbiguous = new Set(projects.map(baseName)).size < projects.length;
  return (
    <Choice
      label="Project"
      any="All projects"
      options={projects.map((each) => [each, isAmbiguous ? each : baseName(each)])}
      value={filter.project}
      onChange={(project) => onChange({ project })}
    />
  );
}

export function Filters({ filter, onChange }: FilterProps): ReactNode {
  const clients = useLive('listHistoryFilters', {}).data?.clients ?? [];
  const checkbox = (label: string, name: 'onlyFailures' | 'includeReads'): ReactNode => (
    <label className="labelled">
      <input
        type="checkbox"
        checked={filter[name] ?? false}
        onChange={({ target }) => onChange({ [name]: target.checked })}
      />
      {label}
    </label>
  );
  return (
    <div className="filters">
      {filter.file && (
        <button
          className="button"
          title={filter.file}
          onClick={() => onChange({ file: undefined })}
        >
          Versions of {visibleText(baseName(filter.file))}
          <X aria-label="Show all files" />
        </button>
      )}
      <input
        type="search"
        aria-label="Search the history"
        maxLength={500}
        placeholder="Search files, commands and keys"
        value={filter.search ?? ''}
        onChange={({ target }) => onChange({ search: target.value })}
      />
      <Choice
        label="Agent"
        any="Any agent"
        options={clients.map((each) => [each, each])}
        value={filter.client}
        onChange={(client) => onChange({ client })}
      />
      <Choice
        label="Kind"
        any="Any kind"
        options={kinds}
        value={filter.kind}
        onChange={(kind) => onChange({ kind })}
      />
      {checkbox('Failures', 'onlyFailures')}
      {checkbox('Reads too', 'includeReads')}
    </div>
  );
}

function Choice<Value extends string>(props: {
  label: string;
  any: string;
  options: [value: Value, text: string][];
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}): ReactNode {
  const { label, any, options, value, onChange } = props;
  return (
    <select
      aria-label={label}
      value={value ?? ''}
      onChange={({ target }) => onChange(options.find(([each]) => each === target.value)?.[0])}
    >
      <option value="">{any}</option>
      {options.map(([each, text]) => (
        <option key={each} value={each}>
          {visibleText(text)}
        </option>
      ))}
    </select>
  );
}
