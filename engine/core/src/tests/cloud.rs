//! The `fake` provider, and the cloud behind it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Capability, Configuration, Facts, Findings, Leftover, Links, Need,
    Object, Operation, Part, PartAction, Phase, PlanRequest, Planned, Provider, RecoverRequest,
    Replacement, Review, Session, StepContext, Subject,
};
use hullform_model::schema::{Attribute, Block, NestedBlock, ProviderSchema};
use hullform_model::store::State;
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, Json, Mode, Path, Type, Value};

use crate::Brake;

#[derive(Default)]
pub(super) struct Cloud {
    /// By ID.
    pub(super) things: BTreeMap<String, Value>,
    /// What reading finds inside a thing, by ID. `None` makes the read fail.
    pub(super) findings: BTreeMap<String, Option<Findings>>,
    pub(super) reviews: Vec<Arc<dyn Review>>,
    pub(super) log: Vec<Write>,
    /// What no correct engine would have asked for.
    pub(super) violations: Vec<String>,
    /// By `VERB ADDRESS`. Each happens once.
    pub(super) faults: BTreeMap<String, Fault>,
    /// For random faults, and for how long each write takes.
    pub(super) dice: Option<fastrand::Rng>,
    pub(super) failure_rate: f32,
    pub(super) most_at_once: usize,
    /// Planning adds this to `size`, as a provider that is not deterministic would.
    pub(super) skew: i64,
    pub(super) state: Arc<Mutex<State>>,
    pub(super) brake: Arc<Brake>,
    pub(super) at_once: usize,
    pub(super) held: BTreeSet<String>,
    pub(super) last_id: usize,
}

pub(super) struct Write {
    pub(super) verb: String,
    pub(super) address: InstanceAddress,
    pub(super) value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    Refused,
    /// The write happens, and the object is not ready.
    Unready,
    /// The write happens, and its answer is lost.
    Unanswered,
    /// The write succeeds while the user presses Ctrl-C.
    Interrupted,
}

#[derive(Clone)]
pub(super) struct Fake {
    cloud: Arc<Mutex<Cloud>>,
    schema: Arc<ProviderSchema>,
}

impl Fake {
    pub(super) fn new(cloud: Arc<Mutex<Cloud>>) -> Self {
        let text = || Attribute::optional(Type::String);
        let texts = || Attribute::optional(Type::list(Type::String));
        let rule = Block::new().attribute("port", Attribute::required(Type::Number));
        let rule = rule.clone().block("peer", NestedBlock::list(rule));
        let thing = Block::new()
            .attribute("id", Attribute::computed(Type::String))
            .attribute("token", Attribute::computed(Type::String).transient())
            .attribute("status", Attribute::computed(Type::String))
            .attribute("size", Attribute::optional(Type::Number))
            .attribute("tags", Attribute::optional(Type::map(Type::String)))
            .attribute("uses", texts())
            .attribute("zone", text())
            .attribute("name", text())
            .attribute("lock", text())
            .attribute("provides", text())
            .attribute("needs", text())
            .attribute("phases", texts())
            .block("rule", NestedBlock::list(rule));
        let lookup = Block::new()
            .attribute("id", Attribute::required(Type::String))
            .attribute("size", Attribute::computed(Type::Number));
        let schema = ProviderSchema {
            config: Block::new().attribute("host", text()),
            resources: BTreeMap::from([("fake_thing".to_owned(), thing.into())]),
            data_sources: BTreeMap::from([("fake_thing".to_owned(), lookup.into())]),
        };
        Self { cloud, schema: Arc::new(schema) }
    }
}

impl Provider for Fake {
    fn name(&self) -> &'static str {
        "fake"
    }

    fn schema(&self) -> &ProviderSchema {
        &self.schema
    }

    fn reviews(&self) -> Vec<Arc<dyn Review>> {
        self.cloud.lock().unwrap().reviews.clone()
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        let host = configuration.config.get("host").as_str().map(str::to_owned);
        Ok(Arc::new(Connected { cloud: self.cloud.clone(), host }))
    }
}

struct Connected {
    cloud: Arc<Mutex<Cloud>>,
    host: Option<String>,
}

fn id_of(value: &Value) -> String {
    value.get("id").as_str().unwrap().to_owned()
}

fn object(value: Value) -> Object {
    Object { identity: value.get("name").as_str().map(str::to_owned), ..value.into() }
}

/// A thing tells reviews its size.
fn facts(value: &Value) -> Facts {
    let mut facts = Facts::default();
    value.get("size").as_i64().into_iter().for_each(|size| facts.add(size));
    facts
}

fn links(provides: Option<&str>, needs: Option<&str>) -> Links {
    let capability = |name: &str| Capability {
        kind: "fake",
        subject: Subject::Named(name.to_owned()),
        within: None,
    };
    let need = |name| Need { capability: capability(name), reason: format!("provides {name}") };
    Links {
        provides: provides.map(capability).into_iter().collect(),
        holds: provides.filter(|name| *name == "namespace").map(capability).into_iter().collect(),
        needs: needs.map(need).into_iter().collect(),
        ..Links::default()
    }
}

#[async_trait]
impl Session for Connected {
    async fn read(&self, _: &str, known: &Object) -> Result<Option<Object>, Diagnostic> {
        let (cloud, id) = (self.cloud.lock().unwrap(), id_of(&known.value));
        let findings = cloud.findings.get(&id).cloned().unwrap_or(Some(Findings::default()));
        let findings = findings.ok_or(Diagnostic::error("it does not answer"))?;
        Ok(cloud.things.get(&id).cloned().map(|value| Object { value, findings, ..known.clone() }))
    }

    async fn plan_delete(&self, _: &str, object: &Object) -> Result<Planned, Diagnostic> {
        let contents = Part::new(PartAction::Delete, format!("all in {}", id_of(&object.value)));
        Ok(Planned { parts: vec![contents], facts: facts(&object.value), ..Value::NULL.into() })
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        let mut value = request.proposed.clone();
        if let Some(size) = value.get("size").as_i64() {
            value = value.with("size", size + self.cloud.lock().unwrap().skew);
        }
        let text = |name| value.get(name).as_str();
        let changes = |name: &&str| {
            request.prior.is_some_and(|prior| prior.value.get(name) != value.get(name))
        };
        // Written as `NAME[>PROVIDES][<NEEDS]`. The first yields `id`.
        let phases = value.get("phases").children().enumerate().map(|(position, phase)| {
            let phase = phase.as_str().unwrap();
            let (phase, needs) = phase.split_once('<').map_or((phase, None), |(a, b)| (a, Some(b)));
            let (name, provides) =
                phase.split_once('>').map_or((phase, None), |(a, b)| (a, Some(b)));
            let yields = if position == 0 { vec!["id".to_owned()] } else { Vec::new() };
            Phase { name: name.to_owned(), links: links(provides, needs), yields }
        });
        Ok(Planned {
            replace: ["zone", "name"]
                .into_iter()
                .filter(changes)
                .map(|n| Replacement::immutable(Path::attribute(n)))
                .collect(),
            repair: request.prior.and_then(|prior| prior.private.as_str()).map(str::to_owned),
            loss: text("name").filter(|name| *name == "cluster").map(|_| "its contents".to_owned()),
            identity: text("name").map(str::to_owned),
            links: Links {
                locks: text("lock").map(str::to_owned).into_iter().collect(),
                ..links(text("provides"), text("needs"))
            },
            phases: phases.collect(),
            facts: facts(&value),
            ..value.clone().into()
        })
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        let (verb, value) = match request.operation {
            Operation::Create { planned, .. } => {
                let fresh = self.cloud.lock().map(|mut cloud| cloud.next_id()).unwrap();
                let id = request.resume.map_or(fresh, |note| note.as_str().unwrap().to_owned());
                if let Err(error) = context.checkpoint(id.as_str().into()).await {
                    return Applied::Failed(error);
                }
                ("create", planned.value.clone().with("id", id))
            }
            Operation::Update { planned, prior, .. } => {
                ("update", planned.value.clone().with("id", id_of(&prior.value)))
            }
            Operation::Delete { prior, .. } => ("delete", prior.value.clone()),
        };
        let value = value.with("token", Value::null(Type::String));
        let value =
            if value.get("status").is_unknown() { value.with("status", "new") } else { value };
        let verb = request.phase.map_or(verb.to_owned(), |phase| format!("{verb}:{phase}"));
        let turns = self.cloud.lock().unwrap().begin(request.address, &value, self.host.as_deref());
        if value.get("zone").as_str() == Some("slow") {
            context.stand_by();
        }
        for _ in 0..turns {
            take_a_turn().await;
        }
        let id = id_of(&value);
        let answer =
            self.cloud.lock().unwrap().end(Write { verb, address: request.address.clone(), value });
        // The answer takes a while too.
        for _ in 0..turns {
            take_a_turn().await;
        }
        let made_nothing = matches!(answer, Applied::Failed(_))
            && !self.cloud.lock().unwrap().things.contains_key(&id);
        if made_nothing {
            context.checkpoint(Json::Null).await.ok();
        }
        answer
    }

    async fn recover(&self, request: RecoverRequest<'_>) -> Result<Leftover, Diagnostic> {
        let cloud = self.cloud.lock().unwrap();
        Ok(match cloud.things.get(request.checkpoint.as_str().unwrap()) {
            Some(thing) if thing.get("name") == request.draft.value.get("name") => {
                object(thing.clone()).into()
            }
            Some(_) => Leftover::Foreign(Diagnostic::error("it is somebody else's")),
            None => Leftover::Nothing,
        })
    }

    async fn import(&self, _: &str, id: &str) -> Result<Object, Diagnostic> {
        self.cloud
            .lock()
            .unwrap()
            .things
            .get(id)
            .cloned()
            .map(object)
            .ok_or(Diagnostic::error("no such thing"))
    }

    async fn read_data(&self, type_name: &str, config: &Value) -> Result<Object, Diagnostic> {
        let found = self.import(type_name, &id_of(config)).await?;
        Ok(config.clone().with("size", found.value.get("size").clone()).into())
    }

    async fn open(&self, _: Mode, _: &str, object: &Object) -> Result<Value, Diagnostic> {
        Ok(Value::object([("token", format!("token-of-{}", id_of(&object.value)).into())]))
    }
}

impl Cloud {
    /// Forgets the last run, which may have dropped its writes halfway.
    pub(super) fn begin_run(&mut self, brake: Arc<Brake>) {
        (self.log, self.held, self.at_once, self.brake) = (Vec::new(), BTreeSet::new(), 0, brake);
    }

    fn next_id(&mut self) -> String {
        self.last_id += 1;
        format!("t{}", self.last_id)
    }

    /// Returns how many turns the write takes.
    fn begin(&mut self, address: &InstanceAddress, value: &Value, host: Option<&str>) -> usize {
        if !self.state.lock().unwrap().intents.keys().any(|intended| intended.instance == *address)
        {
            self.violations.push(format!("{address} was written before its intent"));
        } else if host.is_some_and(|host| !self.things.contains_key(host)) {
            self.violations
                .push(format!("{address} was written through a host that does not exist"));
        } else if value.get("lock").as_str().is_some_and(|lock| !self.held.insert(lock.to_owned()))
        {
            self.violations.push(format!("{address} was written while its lock was held"));
        }
        self.at_once += 1;
        self.most_at_once = self.most_at_once.max(self.at_once);
        self.dice.as_mut().map_or(3, |dice| dice.usize(..6))
    }

    fn end(&mut self, write: Write) -> Applied {
        self.at_once -= 1;
        self.held.remove(write.value.get("lock").as_str().unwrap_or_default());
        let unlucky = self
            .dice
            .as_mut()
            .filter(|_| self.failure_rate > 0.0)
            .map(|dice| (dice.f32(), dice.bool()));
        let random = unlucky.filter(|(roll, _)| *roll < self.failure_rate);
        let random = random.map(|(_, early)| {
            if early || write.verb == "delete" { Fault::Refused } else { Fault::Unready }
        });
        let fault = self.faults.remove(&format!("{} {}", write.verb, write.address)).or(random);
        let failure = Diagnostic::error("it failed").detail(write.value.to_json_text());
        if fault == Some(Fault::Refused) {
            return Applied::Failed(failure);
        }

        let (id, written) = (id_of(&write.value), object(write.value.clone()));
        if write.verb == "delete" {
            self.things.remove(&id);
        } else {
            let state = self.state.lock().unwrap();
            let is_recorded = |id: &str| {
                state.objects.values().any(|object| object.attributes.to_json()["id"] == id)
            };
            let used = write.value.get("uses").children().filter_map(Value::as_str);
            for missing in used.filter(|id| !self.things.contains_key(*id) || !is_recorded(id)) {
                self.violations.push(format!(
                    "{} uses {missing}, which is not there or not recorded",
                    write.address
                ));
            }
            self.things.insert(id, write.value.clone().unmarked());
        }
        let is_delete = write.verb == "delete";
        self.log.push(write);
        if fault == Some(Fault::Interrupted) {
            self.brake.stop();
        }
        match fault {
            Some(Fault::Unanswered) => Applied::Failed(failure),
            Some(Fault::Unready) => {
                Applied::Partial(Object { private: "it is not ready".into(), ..written }, failure)
            }
            _ if is_delete => Applied::Deleted,
            _ => Applied::Written(written),
        }
    }
}

/// Lets the other steps run.
async fn take_a_turn() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
