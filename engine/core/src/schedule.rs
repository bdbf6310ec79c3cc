//! Running a graph of tasks, each as soon as those before it are done.

use futures::StreamExt;
use futures::stream::FuturesUnordered;

/// Calls `visit` for every task, after all the tasks that `after` lists for it.
///
/// `visit` is told whether all of those succeeded, and says whether it did itself.
pub(crate) async fn in_order<'a>(
    after: impl ExactSizeIterator<Item = &'a [usize]>,
    visit: impl AsyncFn(usize, bool) -> bool,
) {
    let mut followers = vec![Vec::new(); after.len()];
    let mut awaited = Vec::new();
    for (task, earlier) in after.enumerate() {
        earlier.iter().for_each(|earlier| followers[*earlier].push(task));
        awaited.push(earlier.len());
    }
    let mut unhindered = vec![true; awaited.len()];
    let visit = &visit;
    let start = |task, unhindered| async move { (task, visit(task, unhindered).await) };
    let mut running: FuturesUnordered<_> = (0..awaited.len())
        .filter(|task| awaited[*task] == 0)
        .map(|task| start(task, true))
        .collect();
    while let Some((task, succeeded)) = running.next().await {
        for &follower in &followers[task] {
            unhindered[follower] &= succeeded;
            awaited[follower] -= 1;
            if awaited[follower] == 0 {
                running.push(start(follower, unhindered[follower]));
            }
        }
    }
}
