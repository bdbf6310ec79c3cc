//! Running a graph of tasks, each as soon as those before it are done.

use std::cmp::Reverse;

use futures::stream::{self, FuturesUnordered, StreamExt};

/// Far more than are let work at once. A future is large, so not all are made at the start.
const MOST_BEGUN: usize = 256;

/// Calls `visit` for every task, after all the tasks that `after` lists for it. Of those that can
/// begin together, the most urgent does so first.
///
/// `visit` is told whether all of those succeeded, and says whether it did itself.
pub(crate) async fn in_order<'a>(
    after: impl ExactSizeIterator<Item = &'a [usize]>,
    urgency: impl Fn(usize) -> usize,
    visit: impl AsyncFn(usize, bool) -> bool,
) {
    let mut followers = vec![Vec::new(); after.len()];
    let mut awaited = Vec::new();
    for (task, earlier) in after.enumerate() {
        earlier.iter().for_each(|earlier| followers[*earlier].push(task));
        awaited.push(earlier.len());
    }
    let mut unhindered = vec![true; awaited.len()];
    let mut ready: Vec<_> = (0..awaited.len()).filter(|task| awaited[*task] == 0).collect();
    let (visit, mut running) = (&visit, FuturesUnordered::new());
    let start = |task, unhindered| async move { (task, visit(task, unhindered).await) };
    loop {
        ready.sort_by_key(|task| Reverse(urgency(*task)));
        running.extend(ready.drain(..).map(|task| start(task, unhindered[task])));
        let Some((task, succeeded)) = running.next().await else { return };
        for &follower in &followers[task] {
            unhindered[follower] &= succeeded;
            awaited[follower] -= 1;
            ready.extend((awaited[follower] == 0).then_some(follower));
        }
    }
}

/// The results of `tasks`, in the order in which they end.
pub(crate) async fn together<T>(
    mut tasks: impl ExactSizeIterator<Item = impl Future<Output = T>>,
) -> Vec<T> {
    if tasks.len() == 1
        && let Some(only) = tasks.next()
    {
        return vec![only.await];
    }
    stream::iter(tasks).buffer_unordered(MOST_BEGUN).collect().await
}
