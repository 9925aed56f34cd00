import type { ReactNode } from 'react';

interface TabsProps<Name extends string> {
  names: readonly Name[];
  current: Name;
  onChange: (name: Name) => void;
}

export function Tabs<Name extends string>({
  names,
  current,
  onChange,
}: TabsProps<Name>): ReactNode {
  return (
    <div className="tabs">
      {names.map((name) => (
        <button key={name} aria-pressed={name === current} onClick={() => onChange(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}
