import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { call } from './api/call.ts';
import { createLiveClient } from './api/live-client.ts';
import { App } from './app.tsx';
import { FeedbackProvider } from './components/feedback.tsx';

const [roots, { requests, connections }] = await Promise.all([
  call('listRoots', {}),
  call('status', {}),
]);
const isFirstRun = roots.length + requests.length + connections.length === 0;

createRoot(document.querySelector('#app') ?? document.body).render(
  <QueryClientProvider client={createLiveClient()}>
    <FeedbackProvider>
      <App firstView={isFirstRun ? 'Settings' : 'Roots'} />
    </FeedbackProvider>
  </QueryClientProvider>,
);
