//! KAITO's validating webhook, which the real API server calls through the egress socket.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Mode, PROGRAM, WEBHOOK_SERVICE, rules};
use crate::control_plane::api::ApiError;
use crate::control_plane::egress::Routes;
use crate::error;
use crate::https::Site;
use crate::json::{Json, merged};
use crate::simulators::object::{Object, variable};
use crate::simulators::{Cluster, kinds};

/// The real controller is Ready a moment before it has published its certificate.
const WARM_UP: Duration = Duration::from_millis(800);

/// Answers for as long as it exists.
pub(super) struct Webhook {
    warm: Instant,
    routes: Arc<watch::Sender<Routes>>,
    /// Its addresses, and the mode that it judges by.
    serving: Option<(Vec<String>, Mode)>,
}

impl Webhook {
    pub(super) fn new(cluster: &Cluster) -> Self {
        let warm = Instant::now() + WARM_UP;
        cluster.wake_in(WARM_UP);
        Self { warm, routes: Arc::clone(&cluster.routes), serving: None }
    }

    pub(super) async fn serve(
        &mut self,
        cluster: &Cluster,
        pod: &Value,
        mode: &Mode,
    ) -> Result<(), ApiError> {
        let name = pod.container(PROGRAM).map_or("", |it| variable(it, WEBHOOK_SERVICE));
        let service = cluster.api.get(kinds::SERVICE, pod.namespace(), name).await?;
        self.listen(cluster, &service, mode);
        if Instant::now() < self.warm {
            return Ok(());
        }
        let ca = BASE64_STANDARD.encode(cluster.authority.pem());
        let lacks_ca = |hook: &Value| {
            let client = &hook["clientConfig"];
            client["service"]["name"] == name
                && client["service"]["namespace"] == pod.namespace()
                && client["caBundle"] != ca
        };
        for configuration in cluster.api.list(kinds::VALIDATING_WEBHOOKS).await? {
            let hooks = configuration["webhooks"].items();
            if hooks.iter().any(lacks_ca) {
                let trust = |hook: &Value| match lacks_ca(hook) {
                    true => merged(hook.clone(), json!({"clientConfig": {"caBundle": ca}})),
                    false => hook.clone(),
                };
                let patch = json!({"webhooks": hooks.iter().map(trust).collect::<Vec<_>>()});
                cluster.api.patch(kinds::VALIDATING_WEBHOOKS, &configuration, patch).await?;
            }
        }
        Ok(())
    }

    fn listen(&mut self, cluster: &Cluster, service: &Value, mode: &Mode) {
        let address =
            |port: &Value| format!("{}:{}", service["spec"]["clusterIP"].text(), port["port"]);
        let addresses: Vec<_> = service["spec"]["ports"].items().iter().map(address).collect();
        if self.serving.as_ref().is_some_and(|(now, by)| *now == addresses && by == mode) {
            return;
        }
        self.withdraw();
        let host = format!("{}.{}.svc", service.name(), service.namespace());
        let tls = match cluster.authority.acceptor(&[&host]) {
            Ok(tls) => tls,
            Err(problem) => return eprintln!("simulator: {}", error::chain(&problem)),
        };
        let judge = mode.clone();
        // A connection kept open would go on answering after the controller had stopped.
        let router = Router::new().fallback(async move |axum::Json(review): axum::Json<Value>| {
            ([("connection", "close")], axum::Json(admit(&review["request"], &judge)))
        });
        let site = Site { tls, router };
        self.routes.send_modify(|routes| {
            routes.extend(addresses.iter().map(|address| (address.clone(), site.clone())));
        });
        self.serving = Some((addresses, mode.clone()));
    }

    fn withdraw(&mut self) {
        if let Some((addresses, _)) = self.serving.take() {
            self.routes.send_modify(|routes| routes.retain(|it, _| !addresses.contains(it)));
        }
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.withdraw();
    }
}

fn admit(request: &Value, mode: &Mode) -> Value {
    let problems = match request["kind"]["kind"].text() {
        "Workspace" => rules::problems(&request["object"], &request["oldObject"], mode),
        _ => Vec::new(),
    };
    let refusal =
        json!({"code": 400, "message": format!("validation failed: {}", problems.join("; "))});
    json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "response": {
            "uid": request["uid"],
            "allowed": problems.is_empty(),
            "status": (!problems.is_empty()).then_some(refusal),
        },
    })
}
