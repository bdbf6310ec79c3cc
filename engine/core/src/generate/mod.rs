//! Writing `resource` blocks for the objects that only `import` blocks name.

mod hcl;
mod references;

use hullform_model::Diagnostics;
use hullform_model::store::State;

use self::references::References;
use crate::plan::unwritten;
use crate::{PlanOptions, Project, Variables};

/// The text of a file, which is empty if every block is written already.
pub async fn generate(
    mut project: Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
) -> Result<String, Diagnostics> {
    if !project.config.root().resources.values().any(|block| block.is_unwritten) {
        return Ok(String::new());
    }
    project.is_generating = true;
    let (objects, problems) = unwritten::read(&project, variables, state, options).await;
    let objects = objects.ok_or(problems)?;
    let mut references = References::among(&objects);
    let blocks = objects.iter().enumerate().map(|(position, object)| {
        hcl::resource(object, &mut |name, text| references.find(position, name, text))
    });
    hullform_lang::format::text(&blocks.collect::<Vec<_>>().join("\n"))
}
