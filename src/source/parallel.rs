//! Large jobs side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Like a parallel `map`, for jobs that are parallel inside and fill shared caches.
///
/// With `par_iter`, a thread that waits inside one job starts the next, which then finds the cache still empty.
/// Here no more jobs are under way than there are threads.
pub fn map_in_turn<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_jobs = |_| {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|position| Some((position, work(items.get(position)?)))).collect::<Vec<_>>()
    };
    let workers = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let mut results: Vec<_> = workers.flat_map_iter(take_jobs).collect();
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
