//! Objects from Terraform's state, until an apply has stored them in Hullform's own spelling.

use hullform_model::{InstanceAddress, Value};

use super::Planner;
use crate::inherit::spelling::respelt;
use crate::site::Site;

impl Planner<'_> {
    /// It comes before the read, which corrects whatever it has wrongly taken to be the same.
    pub(super) fn respell_inherited(&self, site: &Site<'_>, at: &InstanceAddress, config: &Value) {
        self.amend_inherited(at, |inherited| {
            let schema = &site.schema.block;
            respelt(inherited, &schema.propose(config, Some(inherited)), schema)
        });
    }

    /// Terraform marks other parts as sensitive than Hullform does, which is no change.
    pub(super) fn remark_inherited(&self, at: &InstanceAddress, planned: &Value) {
        self.amend_inherited(at, |_| planned.clone());
    }

    fn amend_inherited(&self, at: &InstanceAddress, amend: impl FnOnce(&Value) -> Value) {
        let mut priors = self.priors.borrow_mut();
        let prior = priors.get_mut(&at.current()).filter(|it| it.standing.caveats.inherited);
        if let Some(object) = prior.and_then(|prior| prior.object.as_mut()) {
            object.value = amend(&object.value);
        }
    }
}
