//! A state as lines: a head, a snapshot with one line for each record, and then the journal.
//!
//! Each line but the head is sealed to the head and to its own number, so that under a key none
//! can be swapped, reordered or brought in from another log.

use hullform_model::store::{Entry, State, StateVersion};

use crate::cipher::{self, Key, Passphrase};
use crate::fault::Fault;
use crate::format::state::{FORMAT, Group, Head, Numbered, Record};
use crate::line;

/// Where a log ends, which is what it takes to write the next line.
pub(crate) struct Tail {
    head: Vec<u8>,
    key: Option<Key>,
    lines: usize,
}

pub(crate) struct Replayed {
    pub(crate) state: State,
    pub(crate) tail: Tail,
    /// It is of today's format, and has nothing after its snapshot, not even a torn line.
    pub(crate) is_folded: bool,
}

/// A log that holds `state`, with an empty journal.
pub(crate) fn snapshot(state: &State, key: Option<&Key>) -> (Vec<u8>, Tail) {
    let mut log = line::encode(&Head {
        format: FORMAT,
        lineage: state.version.lineage.clone(),
        serial: state.version.serial,
        records: state.objects.len() + state.intents.len() + state.outputs.len(),
        encryption: key.map(|key| key.recipe.clone()),
    });
    let mut tail = Tail { head: log.clone(), key: key.cloned(), lines: 0 };
    for entry in state.entries() {
        log.extend(tail.seal(&Record::from(entry)));
    }
    (log, tail)
}

pub(crate) fn replay(log: &[u8], passphrase: Option<&Passphrase>) -> Result<Replayed, Fault> {
    let Head { format, lineage, serial, records, encryption } = head(log)?;
    let key = cipher::unlock(encryption.as_ref(), passphrase)?;
    let mut lines = line::split(log);
    let mut tail = Tail { head: lines.next().unwrap_or_default().to_vec(), key, lines: 0 };
    let mut state = State { version: StateVersion { lineage, serial }, ..State::default() };
    for _ in 0..records {
        let line = lines.next().ok_or_else(|| Fault::damaged("some of its records are missing"))?;
        state.record(tail.open::<Record>(line, "a record")?.into());
    }

    let mut journal: Vec<_> = lines.collect();
    let is_folded = journal.is_empty() && format == FORMAT;
    drop_torn_line(&mut journal);
    for line in journal {
        let Group { serial, records } = tail.open(line, "a line of the journal")?;
        if Some(serial) != state.version.serial.checked_add(1) {
            return Err(Fault::damaged("a line of the journal is missing"));
        }
        state.version.serial = serial;
        records.into_iter().for_each(|record| state.record(record.into()));
    }
    Ok(Replayed { state, tail, is_folded })
}

/// A write that was cut short was never reported as durable, so nothing relied on it. It lacks its
/// end or, after a power cut, has zeros for a page. Any other fault in the last line is damage.
pub(crate) fn drop_torn_line(journal: &mut Vec<&[u8]>) {
    journal.pop_if(|last| !last.ends_with(b"\n") || last.contains(&0));
}

/// Whether a log that is being written has got to the end of its snapshot.
pub(crate) fn has_whole_snapshot(log: &[u8]) -> bool {
    let lines = line::split(log).filter(|line| line.ends_with(b"\n")).count();
    lines > head(log).map_or(0, |head| head.records)
}

/// The format that a log says it has, if it is one that we read.
pub(crate) fn format(log: &[u8]) -> Result<u32, Fault> {
    match first_line(log)? {
        Numbered { format: format @ ..=FORMAT } => Ok(format),
        Numbered { format } => Err(Fault::Newer(format)),
    }
}

/// Looks at the format's number first, since a newer head may be laid out otherwise.
fn head(log: &[u8]) -> Result<Head, Fault> {
    format(log).and_then(|_| first_line(log))
}

pub(crate) fn first_line<T: serde::de::DeserializeOwned>(log: &[u8]) -> Result<T, Fault> {
    line::decode(line::split(log).next().unwrap_or_default())
        .map_err(|why| Fault::damaged(format!("its version is unreadable, as {why}")))
}

impl Tail {
    pub(crate) fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// The next line of the journal.
    pub(crate) fn group(&mut self, serial: u64, entries: &[Entry]) -> Vec<u8> {
        self.seal(&Group { serial, records: entries.iter().cloned().map(Record::from).collect() })
    }

    fn seal(&mut self, value: &impl serde::Serialize) -> Vec<u8> {
        let context = self.next_context();
        line::seal(value, self.key(), &context)
    }

    fn open<T: serde::de::DeserializeOwned>(
        &mut self,
        line: &[u8],
        what: &str,
    ) -> Result<T, Fault> {
        let context = self.next_context();
        line::open(line, self.key(), &context)
            .map_err(|why| Fault::damaged(format!("{what} is unreadable, as {why}")))
    }

    fn next_context(&mut self) -> Vec<u8> {
        self.lines += 1;
        [&self.head, self.lines.to_string().as_bytes()].concat()
    }
}
