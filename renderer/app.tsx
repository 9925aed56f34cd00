import { FolderKey, History, Plug, Settings, SquareTerminal, type LucideIcon } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { viewNames, type ViewName } from '../main/contract/control/host.ts';
import { useLive } from './api/use-live.ts';
import { HostControls } from './components/host-controls.tsx';
import { HistoryView } from './views/history/history-view.tsx';
import { JobsView } from './views/jobs/jobs-view.tsx';
import { ProjectsView } from './views/projects/projects-view.tsx';
import { RootsView } from './views/roots/roots-view.tsx';
import { SettingsView } from './views/settings/settings-view.tsx';

const views = {
  Roots: { Icon: FolderKey, View: RootsView },
  Projects: { Icon: Plug, View: ProjectsView },
  Jobs: { Icon: SquareTerminal, View: JobsView },
  History: { Icon: History, View: HistoryView },
  Settings: { Icon: Settings, View: SettingsView },
} satisfies Record<ViewName, { Icon: LucideIcon; View: () => ReactNode }>;

export function App({ firstView }: { firstView: ViewName }): ReactNode {
  const [current, setCurrent] = useState(firstView);
  const waiting = useWaiting();
  useViewShortcuts(setCurrent);
  useViewInFragment(setCurrent);
  const { View } = views[current];

  return (
    <div className="app">
      <nav className="sidebar" aria-label="Views">
        <p className="brand">
          <img src={new URL('../resources/icon.png', import.meta.url).href} alt="" />
          Deckhand
        </p>
        {viewNames.map((name) => {
          const { Icon } = views[name];
          return (
            <button
              key={name}
              className="view-link"
              aria-current={name === current && 'page'}
              onClick={() => setCurrent(name)}
            >
              <Icon />
              {name}
              {Boolean(waiting[name]) && (
                <span className="count">
                  {waiting[name]}
                  <span className="unseen"> waiting</span>
                </span>
              )}
            </button>
          );
        })}
        <HostControls />
      </nav>
      <View />
    </div>
  );
}

function useWaiting(): Partial<Record<ViewName, number>> {
  return { Roots: useLive('status', {}).data?.requests.length };
}

/** The tray opens a view by naming it in the page's address. */
function useViewInFragment(show: (name: ViewName) => void): void {
  useEffect(() => {
    function follow(): void {
      const name = viewNames.find((each) => `#${each}` === location.hash);
      if (!name) return;
      show(name);
      history.replaceState(null, '', '#');
    }
    follow();
    window.addEventListener('hashchange', follow);
    return () => window.removeEventListener('hashchange', follow);
  }, [show]);
}

function useViewShortcuts(show: (name: ViewName) => void): void {
  useEffect(() => {
    const listening = new AbortController();
    const onKey = (event: KeyboardEvent): void => {
      if (!event.ctrlKey && !event.metaKey) return;
      const name = viewNames[Number(event.key) - 1];
      if (!name) return;
      // Before the terminal, which would send it to the job.
      event.stopPropagation();
      show(name);
    };
    window.addEventListener('keydown', onKey, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [show]);
}
