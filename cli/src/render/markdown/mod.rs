//! Plans and drift as Markdown that fits a comment.

mod drift;
mod plan;
mod text;

use std::collections::BTreeMap;

use hullform_model::Diagnostic;

pub(crate) use self::drift::drift;
pub(crate) use self::plan::plan;
use super::counted;

/// GitHub takes 65,536 characters. The rest is for a pipeline's own words.
pub(crate) const USUAL_LIMIT: usize = 65_000;
/// One diff gets at most this share of the limit, so that it cannot crowd out the others.
const DIFFS_IN_A_COMMENT: usize = 8;

/// A head and a foot that always show, around items that show as far as there is room.
struct Document {
    head: String,
    /// What stands above each section's items, in the order of the page.
    sections: Vec<String>,
    items: Vec<Item>,
    foot: String,
    limit: usize,
}

struct Item {
    section: usize,
    /// The higher, the sooner it is cut.
    rank: u8,
    /// What it is counted as, if it is cut.
    noun: &'static str,
    text: String,
}

impl Document {
    fn new(head: String, foot: String, limit: usize) -> Self {
        Self { head, sections: Vec::new(), items: Vec::new(), foot, limit }
    }

    /// The items that follow go under `heading`, which shows only if one of them does.
    fn section(&mut self, heading: &str) {
        self.sections.push(format!("\n{heading}\n"));
    }

    fn add(&mut self, rank: u8, noun: &'static str, text: String) {
        self.items.push(Item { section: self.sections.len() - 1, rank, noun, text });
    }

    /// `summary` is HTML, and `styled` is for a terminal.
    fn add_diff(&mut self, rank: u8, summary: &str, styled: &str) {
        let block = text::diff_block(styled, self.limit / DIFFS_IN_A_COMMENT);
        self.add(rank, "diff", folded(summary, &block));
    }

    fn fitted(mut self) -> Result<String, Diagnostic> {
        self.items.sort_by_key(|item| item.rank);
        let mut lengths = self.items.iter().scan(0, |total, item| {
            *total += item.text.len();
            Some(*total)
        });
        let most = lengths.position(|total| total > self.limit).unwrap_or(self.items.len());
        let mut pages = (0..=most).rev().map(|shown| self.page(shown));
        pages.find(|page| page.len() <= self.limit).ok_or_else(|| {
            Diagnostic::error("-max-bytes is too small")
                .detail(format!("The headline alone takes {} bytes.", self.page(0).len()))
        })
    }

    fn page(&self, shown: usize) -> String {
        let (shown, cut) = self.items.split_at(shown);
        let mut page = self.head.clone();
        if !cut.is_empty() {
            let mut counts = BTreeMap::new();
            for (position, item) in cut.iter().enumerate() {
                counts.entry(item.noun).or_insert((position, 0)).1 += 1;
            }
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|(_, (first, _))| *first);
            let counts: Vec<_> = counts.iter().map(|(noun, (_, n))| counted(*n, noun)).collect();
            page += &format!("\n> **Left out to fit:** {}.\n", counts.join(", "));
        }
        for (section, heading) in self.sections.iter().enumerate() {
            let mut items = shown.iter().filter(|item| item.section == section).peekable();
            if items.peek().is_some() {
                page += heading;
                page.extend(items.map(|item| item.text.as_str()));
            }
        }
        page + &self.foot
    }
}

fn folded(summary: &str, markdown: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{markdown}\n</details>\n")
}

/// A line of a list, about one object.
fn bullet(subject: &impl ToString, sentence: &str) -> String {
    format!("- {}: {}\n", text::code(&subject.to_string()), text::prose(sentence))
}
