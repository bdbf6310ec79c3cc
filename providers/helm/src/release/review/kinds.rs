//! Rendering each chart with the kinds that will be served when it is installed.

use futures::future::join_all;
use hullform_crd::Definition;
use hullform_kubernetes::Facility;

use super::{DeclaredCrd, Work};
use crate::release::render::api_versions;

/// A chart that asks for a kind may then ship another that a third asks for, hence the rounds.
pub(super) async fn foresee(works: &mut [Work<'_>], declared: &[&DeclaredCrd]) {
    let asks =
        |work: &Work<'_>| work.renderer.as_ref().is_some_and(|it| it.templates.ask_for_kinds());
    for _ in 0..works.iter().filter(|work| asks(work)).count() {
        let renderings = works.iter().filter_map(Work::rendering);
        let shipped = renderings.flat_map(|it| it.crds.iter().chain(&it.templated));
        let all = shipped.chain(declared.iter().filter_map(|crd| crd.manifest.as_deref()));
        let coming: Vec<_> = all.filter_map(Definition::parse).collect();
        let asking = works.iter_mut().filter(|work| asks(work));
        if !join_all(asking.map(|work| work.render_with(&coming))).await.contains(&true) {
            return;
        }
    }
}

impl Work<'_> {
    /// Whether any of `coming` was news to it.
    async fn render_with(&mut self, coming: &[Definition]) -> bool {
        // helm looks at what is served before it applies a chart's own templates.
        let own: Vec<_> = self.objects().into_iter().filter_map(Definition::parse).collect();
        let Some(renderer) = &mut self.renderer else { return false };
        let known = renderer.coming.len();
        for crd in coming.iter().filter(|crd| own.iter().all(|own| own.name() != crd.name())) {
            if renderer.templates.mention(crd.group()) {
                let served =
                    crd.served_versions().map(|version| format!("{}/{version}", crd.group()));
                renderer.coming.extend(served.flat_map(|it| api_versions(&it, crd.kind())));
                self.awaited.insert(Facility::Crd(format!("{}/{}", crd.group(), crd.kind())));
            }
        }
        let is_news = renderer.coming.len() > known;
        if is_news {
            self.render().await;
        }
        is_news
    }
}
