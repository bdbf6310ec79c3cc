//! Reading and cutting the journal file.

use std::io;
use std::path::Path;

use hullform_model::store::{Entry, State, StateVersion};

use super::{Fault, read_head};
use crate::format::state::{FORMAT, Group, Head};
use crate::{fs, line};

/// Brings `state`, as sled has it, up to date. Returns the entries that it lacked.
pub(super) fn replay(contents: Option<&[u8]>, state: &mut State) -> Result<Vec<Entry>, Fault> {
    let damaged = |why: &str| Fault::Damaged(why.to_owned());
    let Some(contents) = contents else {
        // It is written before the database's first record, and never removed.
        return if *state == State::default() {
            Ok(Vec::new())
        } else {
            Err(damaged("the journal is missing"))
        };
    };
    let mut lines: Vec<&[u8]> = contents.split_inclusive(|byte| *byte == b'\n').collect();
    // A write that was cut short was never reported as durable, so nothing relied on it.
    if lines.len() > 1 {
        lines.pop_if(|last| line::intact(last).is_none());
    }
    let unreadable = |why| Fault::Damaged(format!("a line of the journal is unreadable, as {why}"));
    let (head, groups) = lines.split_first().ok_or_else(|| damaged("the journal is empty"))?;
    let StateVersion { lineage, serial } = read_head(head)?;
    if state.version.serial < serial {
        return Err(damaged("the database has lost changes that were made to it"));
    } else if state.version.serial > 0 && state.version.lineage != lineage {
        return Err(damaged("the journal belongs to another database"));
    }
    state.version.lineage = lineage;

    let mut lacking = Vec::new();
    for group in groups {
        let Group { serial, records } = line::decode(group).map_err(unreadable)?;
        if serial > state.version.serial + 1 {
            return Err(damaged("a line of the journal is missing"));
        } else if serial > state.version.serial {
            state.version.serial = serial;
            lacking.extend(records.into_iter().map(Entry::from));
        }
    }
    lacking.iter().for_each(|entry| state.record(entry.clone()));
    Ok(lacking)
}

/// Leaves a journal that says only which version the database has.
pub(super) fn reset(path: &Path, version: &StateVersion) -> io::Result<()> {
    let head = Head { format: FORMAT, lineage: version.lineage.clone(), serial: version.serial };
    fs::replace(path, &line::encode(&head)?)
}
