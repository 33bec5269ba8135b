import type { StoreApi } from 'zustand/vanilla';

/** Resolves with the first state that fits, which may be the present one. */
export function untilState<State>(
  store: Pick<StoreApi<State>, 'getState' | 'subscribe'>,
  fits: (state: State) => boolean,
): Promise<State> {
  return new Promise((resolve) => {
    const check = (state: State): void => {
      if (!fits(state)) return;
      unsubscribe();
      resolve(state);
    };
    const unsubscribe = store.subscribe(check);
    check(store.getState());
  });
}
