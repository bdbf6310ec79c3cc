//! Checks over a whole plan, from the [`facts`](crate::facts) of its changes.

mod casualties;
mod custom;
mod federation;
pub(crate) mod loss;
mod names;

use async_trait::async_trait;
use hullform_model::provider::{Docket, Review};

pub(crate) use self::federation::FEDERATED_SUBJECT;

pub(crate) struct Clusters;

#[async_trait]
impl Review for Clusters {
    async fn review(&self, docket: &mut Docket) {
        custom::check(&mut docket.proposals).await;
        loss::check(&mut docket.proposals).await;
        casualties::list(&mut docket.proposals).await;
        names::check(&mut docket.proposals);
        federation::check(docket);
    }
}
