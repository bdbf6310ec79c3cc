//! A HostedCluster's life: checked, started and opened by a Secret; then emptied and stopped.

use std::time::Duration;

use serde_json::{Value, json};

use super::guest::Guest;
use super::{
    AUTO_NODE_SWITCH, FINALIZER, HOSTED_CLUSTER, NODE_POOL, Verdict, auto_node, identities, judged,
    validation,
};
use crate::control_plane::api::ApiError;
use crate::simulators::Cluster;
use crate::simulators::kinds::SECRET;
use crate::simulators::object::{
    Object, add_finalizer, condition, owned_by, remove_finalizer, set_status,
};

/// Nothing in a guest wakes its management cluster, which looks again this soon while it waits.
const LOOK_AGAIN: Duration = Duration::from_millis(250);

pub(super) struct HostedCluster<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) object: &'a Value,
    pub(super) pools: Vec<&'a Value>,
    /// Whether the operator was installed with it.
    pub(super) offers_auto_node: bool,
}

impl HostedCluster<'_> {
    pub(super) async fn tend(&self, guest: &mut Guest) -> Result<(), ApiError> {
        let Self { cluster: Cluster { api, .. }, object, .. } = self;
        match (object.is_terminating(), object.has_finalizer(FINALIZER)) {
            (false, false) => add_finalizer(api, HOSTED_CLUSTER, object, FINALIZER).await,
            (false, true) => self.run(guest).await,
            (true, true) => self.finalize(guest).await,
            (true, false) => Ok(()),
        }
    }

    async fn run(&self, guest: &mut Guest) -> Result<(), ApiError> {
        let Self { cluster, object, .. } = *self;
        let configuration = validation::secrets(&cluster.api, object).await?;
        let configuration = configuration.and(validation::infrastructure(&cluster.cloud, object));
        let credentials = identities::check_all(&cluster.cloud, object);
        let checks = [
            ("ValidConfiguration", configuration),
            ("ValidReleaseImage", validation::release(object)),
            ("SupportedHostedCluster", self.support()),
            (
                "PlatformCredentialsFound",
                credentials.map_err(|why| ("InvalidIdentityProvider", why)),
            ),
        ];
        let health = checks.iter().try_for_each(|(_, verdict)| verdict.clone());

        let wants_auto_node = object["spec"]["autoNode"].is_object();
        guest.set_auto_node((wants_auto_node && self.offers_auto_node).then_some(object));
        // A control plane that runs already outlasts a failed check.
        let available = match guest.api() {
            Some(_) => Ok(()),
            None => health.clone().and_then(|()| guest.start(cluster, object)),
        };
        if let Some(kubeconfig) = guest.kubeconfig(object.name()) {
            self.publish(&kubeconfig).await?;
        }
        let auto_node = self.auto_node(guest, wants_auto_node).await?;

        let degraded = match &health {
            Ok(()) => condition(object, "Degraded", "False", "AsExpected", ""),
            Err((reason, message)) => condition(object, "Degraded", "True", reason, message),
        };
        let secret = available.is_ok().then(|| json!({"name": self.secret_name()}));
        let verdicts =
            checks.into_iter().chain([("Available", available), ("AutoNodeEnabled", auto_node)]);
        let conditions = verdicts.map(|(kind, verdict)| judged(object, kind, &verdict));
        let conditions: Vec<_> = conditions.chain([degraded]).collect();
        let status = json!({"conditions": conditions, "kubeconfig": secret});
        set_status(&cluster.api, HOSTED_CLUSTER, object, status).await
    }

    fn support(&self) -> Verdict {
        let platform = &self.object["spec"]["platform"]["azure"];
        if platform["azureAuthenticationConfig"]["workloadIdentities"].is_object() {
            return Ok(());
        }
        let message = "the sandbox hosts only clusters on Azure with workload identities";
        Err(("UnsupportedHostedCluster", message.to_owned()))
    }

    async fn auto_node(&self, guest: &Guest, is_wanted: bool) -> Result<Verdict, ApiError> {
        let obstacle = if !is_wanted {
            return Ok(Err(("AutoNodeNotConfigured", "the spec has no autoNode".to_owned())));
        } else if !self.offers_auto_node {
            let message = format!("the operator runs without {AUTO_NODE_SWITCH}=1");
            return Ok(Err(("AutoNodeNotConfigured", message)));
        } else if let Err(why) = identities::KARPENTER.check(&self.cluster.cloud, self.object) {
            why
        } else if let Some(api) = guest.api() {
            if auto_node::is_serving(api).await? {
                return Ok(Ok(()));
            }
            self.cluster.wake_in(LOOK_AGAIN);
            "Karpenter is starting".to_owned()
        } else {
            "the control plane is not available".to_owned()
        };
        Ok(Err(("AutoNodeProgressing", obstacle)))
    }

    fn secret_name(&self) -> String {
        format!("{}-admin-kubeconfig", self.object.name())
    }

    async fn secret(&self) -> Result<Value, ApiError> {
        self.cluster.api.get(SECRET, self.object.namespace(), &self.secret_name()).await
    }

    async fn publish(&self, kubeconfig: &str) -> Result<(), ApiError> {
        let (api, live) = (&self.cluster.api, self.secret().await?);
        let secret = json!({
            "metadata": {
                "name": self.secret_name(),
                "namespace": self.object.namespace(),
                "ownerReferences": owned_by(self.object),
            },
            "stringData": {"kubeconfig": kubeconfig},
        });
        if live.is_null() {
            api.create(SECRET, &secret).await
        } else if live["metadata"]["ownerReferences"] != owned_by(self.object) {
            api.patch(SECRET, &live, secret).await
        } else {
            Ok(())
        }
    }

    /// The control plane stays until the last machine has gone, however long that takes.
    async fn finalize(&self, guest: &mut Guest) -> Result<(), ApiError> {
        let Self { cluster: Cluster { api, .. }, object, .. } = self;
        if let Some(guest_api) = guest.api()
            && !auto_node::release_machines(guest_api).await?
        {
            guest.set_auto_node(Some(object));
            self.cluster.wake_in(LOOK_AGAIN);
            return Ok(());
        }
        for pool in self.pools.iter().filter(|pool| !pool.is_terminating()) {
            api.delete(NODE_POOL, pool).await?;
        }
        if !self.pools.is_empty() {
            return Ok(());
        }
        // The garbage collector may take half a minute to learn of a new kind of owner.
        let secret = self.secret().await?;
        if secret["metadata"]["ownerReferences"] == owned_by(object) {
            api.delete(SECRET, &secret).await?;
        }
        guest.stop().await;
        remove_finalizer(api, HOSTED_CLUSTER, object, FINALIZER).await
    }
}
