//! A HyperShift NodePool's machines in Azure, and the Nodes that they become in the guest.

use axum::http::Method;
use serde_json::{Value, json};

use super::identities::NODE_POOLS;
use super::{FINALIZER, NODE_POOL, Verdict, azure, judged, machines_group, validation};
use crate::control_plane::api::{Api, ApiError};
use crate::json::{Json, merged};
use crate::machines::Size;
use crate::programs::KUBERNETES_VERSION;
use crate::simulators::Cluster;
use crate::simulators::kinds::NODE;
use crate::simulators::nodes::{INSTANCE_TYPE_LABEL, ready_status};
use crate::simulators::object::{Object, add_finalizer, remove_finalizer, set_status};

const POOL_LABEL: &str = "hypershift.openshift.io/nodePool";
const RELEASE_TAG: &str = "hypershift.openshift.io_release";

/// Stops a slip of the keyboard from swamping the user's machine.
const MOST_NODES: u64 = 100;

pub(super) struct NodePool<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) object: &'a Value,
    /// Null if there is no such HostedCluster.
    pub(super) hosted: &'a Value,
    pub(super) guest: Option<&'a Api>,
}

/// How one of a pool's places for a machine stands.
enum Place {
    Empty,
    Serving,
    /// Why it is neither yet.
    Unsettled(String),
}

impl NodePool<'_> {
    /// `extent` is the most machines that it has had.
    pub(super) async fn tend(&self, extent: &mut u64) -> Result<(), ApiError> {
        let Self { cluster: Cluster { api, cloud, .. }, object, hosted, .. } = self;
        match (object.is_terminating(), object.has_finalizer(FINALIZER)) {
            (false, false) => return add_finalizer(api, NODE_POOL, object, FINALIZER).await,
            (true, false) => return Ok(()),
            (_, true) => {}
        }
        let release = validation::release(object);
        let platform = self.host().and_then(|()| {
            validation::subnet(cloud, hosted, azure(object, "subnetID")).and(self.size().map(drop))
        });
        let is_valid = release.clone().and(platform.clone());

        let (mut serving, mut unsettled) = (0, None);
        if let Some(guest) = self.guest.filter(|_| is_valid.is_ok() || object.is_terminating()) {
            *extent = self.replicas().max(*extent);
            for index in 0..*extent {
                match self.settle(guest, index).await? {
                    Place::Empty => {}
                    Place::Serving => serving += 1,
                    Place::Unsettled(why) => unsettled = Some(why),
                }
            }
        }
        if object.is_terminating() && unsettled.is_none() {
            return remove_finalizer(api, NODE_POOL, object, FINALIZER).await;
        }
        let machines = unsettled.map_or(is_valid, |why| Err(("WaitingForAvailableMachines", why)));
        let verdicts = [
            ("ValidReleaseImage", &release),
            ("ValidPlatformConfig", &platform),
            ("ValidMachineConfig", &Ok(())),
            ("ValidGeneratedPayload", &Ok(())),
            ("AllMachinesReady", &machines),
            ("AllNodesHealthy", &machines),
            ("Ready", &machines),
        ];
        let conditions = verdicts.map(|(kind, verdict)| judged(object, kind, verdict));
        let status = json!({"replicas": serving, "conditions": conditions});
        set_status(api, NODE_POOL, object, status).await
    }

    fn host(&self) -> Verdict {
        let name = self.object["spec"]["clusterName"].text();
        let message = || format!("there is no available HostedCluster '{name}'");
        self.guest.map(drop).ok_or_else(|| ("HostedClusterNotAvailable", message()))
    }

    fn size(&self) -> Result<Size, (&'static str, String)> {
        let name = azure(self.object, "vmSize");
        Size::of(name).ok_or_else(|| ("InvalidConfiguration", format!("'{name}' is not a VM size")))
    }

    /// One that scales by itself stays at its least.
    fn replicas(&self) -> u64 {
        let spec = &self.object["spec"];
        let wanted = spec["replicas"].as_u64().or(spec["autoScaling"]["min"].as_u64());
        wanted.filter(|_| !self.object.is_terminating()).unwrap_or(0).min(MOST_NODES)
    }

    /// Takes one step. A machine of another size or release is deleted, and then made again.
    async fn settle(&self, guest: &Api, index: u64) -> Result<Place, ApiError> {
        let name = format!("{:.48}-{:.5}-{index}", self.object.name(), self.object.uid());
        let group = machines_group(self.hosted);
        let id = format!("{group}/providers/Microsoft.Compute/virtualMachines/{name}");
        let machine = self.cluster.cloud.state().get(&id).cloned().unwrap_or_default();
        let (node, wanted) = (guest.get(NODE, "", &name).await?, self.machine(&name));
        let is_wanted = index < self.replicas();
        let fits = is_wanted
            && machine["tags"] == wanted["tags"]
            && machine["properties"]["hardwareProfile"] == wanted["properties"]["hardwareProfile"];
        if !fits && !node.is_null() {
            guest.delete(NODE, &node).await?;
        }
        let outcome = match machine["properties"]["provisioningState"].as_str() {
            None if is_wanted => self.call(Method::PUT, &id, wanted).map(|()| "Creating"),
            None => return Ok(Place::Empty),
            Some("Succeeded") if fits => {
                if node.is_null() {
                    guest.create(NODE, &self.node(&name, &id)).await?;
                }
                return Ok(Place::Serving);
            }
            Some("Succeeded" | "Failed") => {
                self.call(Method::DELETE, &id, Value::Null).map(|()| "Deleting")
            }
            Some(state) => Ok(state),
        };
        Ok(Place::Unsettled(match outcome {
            Ok(state) => format!("machine {name} is {state}"),
            Err(why) => format!("machine {name}: {why}"),
        }))
    }

    fn call(&self, method: Method, id: &str, body: Value) -> Result<(), String> {
        let cloud = &self.cluster.cloud;
        let principal = NODE_POOLS.sign_in(cloud, self.hosted)?;
        cloud.call_as(&principal, method, id, body).map(drop).map_err(|fault| fault.to_string())
    }

    fn machine(&self, name: &str) -> Value {
        let subnet = json!({"id": azure(self.object, "subnetID")});
        let address = json!({"name": "primary", "properties": {"subnet": subnet}});
        let interface = json!({"name": name, "properties": {"ipConfigurations": [address]}});
        json!({
            "location": azure(self.hosted, "location"),
            "tags": {RELEASE_TAG: self.object["spec"]["release"]["image"].text()},
            "properties": {
                "hardwareProfile": {"vmSize": azure(self.object, "vmSize")},
                "networkProfile": {"networkInterfaceConfigurations": [interface]},
            },
        })
    }

    fn node(&self, name: &str, id: &str) -> Value {
        let (spec, size) = (&self.object["spec"], self.size().ok());
        let labels = json!({
            POOL_LABEL: self.object.name(),
            INSTANCE_TYPE_LABEL: azure(self.object, "vmSize"),
            "kubernetes.io/arch": spec["arch"].as_str().unwrap_or("amd64"),
            "kubernetes.io/hostname": name,
            "kubernetes.io/os": "linux",
            "node-role.kubernetes.io/worker": "",
            "topology.kubernetes.io/region": azure(self.hosted, "location"),
        });
        let disk = spec["platform"]["azure"]["osDisk"]["sizeGiB"].as_u64().unwrap_or(120);
        let capacity = json!({
            "cpu": size.map(|size| size.cpus.to_string()),
            "memory": size.map(|size| format!("{}Gi", size.memory_gib())),
            "ephemeral-storage": format!("{disk}Gi"),
            "pods": "250",
        });
        json!({
            "metadata": {"name": name, "labels": merged(spec["nodeLabels"].clone(), labels)},
            "spec": {"providerID": format!("azure://{id}"), "taints": spec["taints"]},
            "status": ready_status(&capacity, KUBERNETES_VERSION, "RHCOS"),
        })
    }
}
