//! The `log` subresource of a pod.

use super::api::escape;
use super::{ApiError, Cluster};
use crate::ObjectRef;

/// Lines have no limit of their own.
const MOST_BYTES: u64 = 1 << 20;

impl Cluster {
    /// The last `lines` that one container of `pod` printed.
    pub(crate) async fn log(
        &self,
        pod: &ObjectRef,
        container: &str,
        lines: usize,
    ) -> Result<String, ApiError> {
        let (pod, container) = (self.served(pod).await?.object(pod)?, escape(container));
        let path = format!("{pod}/log?container={container}&tailLines={lines}");
        self.api.text(&path, MOST_BYTES).await
    }
}
