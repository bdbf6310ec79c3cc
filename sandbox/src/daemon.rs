use std::path::Path;

use crate::Error;

/// Runs the sandbox that [`up`](crate::up) prepared in `dir`.
pub async fn serve(dir: &Path) -> Result<(), Error> {
    Err(Error::NotRunning(dir.to_owned()))
}
