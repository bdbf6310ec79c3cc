//! The text of a chart's templates, which tells what rendering it may ask of a cluster.

use std::fs;
use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use hullform_model::Diagnostic;

use crate::chart::Chart;
use crate::program::Scratch;

/// Folders and archives nest no deeper in any real chart, and links may loop.
const DEEPEST: usize = 12;

/// Those of its subcharts too. What cannot be read is left for helm to complain of.
pub(super) struct Templates(String);

impl Templates {
    pub(super) fn of(chart: &Chart) -> Result<Self, Diagnostic> {
        let (scratch, mut templates) = (Scratch::new()?, Self(String::new()));
        let root = chart.stage(&scratch)?;
        templates.add_path(&root, Path::new(if root.is_dir() { "" } else { "chart.tgz" }), 0);
        Ok(templates)
    }

    pub(super) fn mention(&self, text: &str) -> bool {
        self.0.contains(text)
    }

    pub(super) fn look_up_objects(&self) -> bool {
        let is_call = |(at, word): (usize, &str)| {
            self.0[at + word.len()..].trim_start().starts_with(['"', '`', '$', '.', '('])
        };
        self.0.match_indices("lookup ").any(is_call)
    }

    pub(super) fn ask_for_kinds(&self) -> bool {
        self.mention(".APIVersions")
    }

    fn add_path(&mut self, path: &Path, name: &Path, depth: usize) {
        let Ok(entries) = fs::read_dir(path) else {
            return fs::File::open(path)
                .into_iter()
                .for_each(|f| self.add_file(name, &mut &f, depth));
        };
        for entry in entries.flatten().filter(|_| depth < DEEPEST) {
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                self.add_path(&entry.path(), &name.join(entry.file_name()), depth + 1);
            }
        }
    }

    fn add_file(&mut self, name: &Path, file: &mut dyn Read, depth: usize) {
        if name.extension().is_some_and(|extension| extension == "tgz") && depth < DEEPEST {
            let mut archive = tar::Archive::new(GzDecoder::new(file));
            for mut entry in archive.entries().into_iter().flatten().map_while(Result::ok) {
                let name = entry.path().map(|path| path.into_owned()).unwrap_or_default();
                self.add_file(&name, &mut entry, depth + 1);
            }
        } else if name.iter().any(|folder| folder == "templates") {
            file.read_to_string(&mut self.0).ok();
        }
    }
}
