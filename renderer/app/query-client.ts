import { notifyManager, QueryClient } from '@tanstack/react-query';

// By default an answer waits for a timer, which can cost it the next frame.
notifyManager.setScheduler(queueMicrotask);

/** Answers come from this computer, or through it, and each reader is told when to ask again. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false, refetchOnReconnect: false, gcTime: 0 },
  },
});
