import { QueryObserver } from '@tanstack/react-query';
import { noop } from 'es-toolkit';
import { expect, test } from 'vitest';
import { queryClient } from '#renderer/app/query-client.ts';
import { readAgain } from '#renderer/app/use-read.ts';

test('a change during the first read is not missed, and the answer is forgotten once nothing shows it', async () => {
  const first = Promise.withResolvers();
  const answers = [first.promise, 'after the change'];
  const observer = new QueryObserver(queryClient, { queryKey: ['outbox', 'unsent'], queryFn: () => answers.shift() });
  const leave = observer.subscribe(noop);

  const reading = readAgain(['outbox']);
  first.resolve('before the change');
  await reading;
  expect(observer.getCurrentResult().data).toBe('after the change');

  leave();
  await expect.poll(() => queryClient.getQueryCache().getAll()).toEqual([]);
});
