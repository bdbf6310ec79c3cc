//! Whether federated credentials and ServiceAccounts name each other. A mismatch shows only much
//! later, as a pod that cannot sign in.

use hullform_model::Diagnostic;
use hullform_model::plan::Action;
use hullform_model::provider::{Aliases, Docket, Federation, Subject};

use crate::facts::PlannedAccount;

pub(crate) const FEDERATED_SUBJECT: &str = "federated-subject";

/// A ServiceAccount as its tokens name it, and the identity that it asks for.
type Account = (String, Option<Subject>);

pub(super) fn check(docket: &mut Docket) {
    let proposals = || docket.proposals.iter();
    let aliases = Aliases::new(proposals().map(|it| (&it.address, &it.links)));
    let account = |PlannedAccount { name, identity }: &PlannedAccount| {
        let subject = format!("system:serviceaccount:{}", name.replacen('/', ":", 1));
        (subject, identity.as_ref().map(|identity| aliases.resolve(identity)))
    };
    let accounts: Vec<Account> = proposals().flat_map(|it| it.facts.all()).map(account).collect();
    let trust = |it: &Federation| (it.subject.clone(), Some(aliases.resolve(&it.identity)));
    let trusted: Vec<Account> = proposals().flat_map(|it| it.facts.all()).map(trust).collect();

    for proposal in docket.proposals.iter_mut().filter(|_| !docket.is_partial) {
        let Some((subject, identity)) = proposal.facts.get().map(trust) else { continue };
        if accounts.iter().any(|(name, _)| *name == subject) {
            continue;
        }
        let left_out = accounts.iter().find(|it| it.1 == identity && !trusted.contains(it));
        let namespace = |subject: &str| subject.rsplit_once(':').map(|(start, _)| start.to_owned());
        let neighbours =
            accounts.iter().map(|it| &it.0).filter(|it| namespace(it) == namespace(&subject));
        let warning = Diagnostic::warning("its subject matches no ServiceAccount in this plan")
            .hint("write it as system:serviceaccount:NAMESPACE:NAME");
        let warning = match left_out {
            Some((name, _)) => {
                warning.hint(format!("{name} uses this identity, and has no credential"))
            }
            // An account may be made by other means, so a mere absence is said only once.
            None if proposal.action == Action::Keep || neighbours.clone().next().is_none() => {
                continue;
            }
            None => warning.suggest(&subject, neighbours),
        };
        proposal.problems.push(warning.rule(FEDERATED_SUBJECT).argument("subject"));
    }
}
