import { History, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Pages } from '../../api/use-pages.ts';
import { Empty, Problem } from '../../components/layout.tsx';
import { PickList, type PickRow } from '../../components/pick-list.tsx';

interface PagedSplitProps<Item> {
  label: string;
  pages: Pages<Item>;
  isFiltered: boolean;
  /** What to say while there is nothing at all. */
  hint: string;
  describe: (item: Item) => PickRow;
  children: (picked: Item) => ReactNode;
}

/** A long list beside the detail of its picked item. */
export function PagedSplit<Item extends { id: number }>(props: PagedSplitProps<Item>): ReactNode {
  const { label, pages, isFiltered, hint, describe, children } = props;
  const { items, error, onRange } = pages;
  const [last, setLast] = useState<Item>();
  if (error || !items) return <Problem text={error?.message} />;
  if (!items[0]) {
    return isFiltered ? (
      <Empty Icon={SearchX} title="Nothing matches">
        <p>Try fewer words, or another filter.</p>
      </Empty>
    ) : (
      <Empty Icon={History} title="Nothing has happened yet">
        <p>{hint}</p>
      </Empty>
    );
  }
  // The pick stays while new items come in above it, or a click could undo the wrong one.
  const picked =
    items.find(({ id }) => id === last?.id) ?? (isFiltered ? undefined : last) ?? items[0];
  if (picked.id !== last?.id) setLast(picked);
  return (
    <div className="split">
      <PickList
        label={label}
        items={items}
        picked={picked}
        onPick={setLast}
        describe={describe}
        onRange={onRange}
      />
      <div key={picked.id} className="detail" role="group" aria-label="Details" tabIndex={0}>
        {children(picked)}
      </div>
    </div>
  );
}
