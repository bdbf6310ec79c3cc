//! Results go to stdout; progress, questions and diagnostics go to stderr.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Read, Write};

use anstream::ColorChoice;
use hullform_lang::Sources;
use hullform_model::{Diagnostic, Json};

use crate::render::annotation::Annotator;
use crate::render::{self, events, inert};

pub(crate) struct Terminal {
    /// What the spans of diagnostics point into.
    pub(crate) sources: RefCell<Sources>,
    annotator: Option<Annotator>,
    streams_json: Cell<bool>,
}

impl Terminal {
    pub(crate) fn new(no_color: bool) -> Self {
        if no_color {
            ColorChoice::Never.write_global();
        }
        Self {
            sources: RefCell::default(),
            annotator: Annotator::of_this_job(),
            streams_json: Cell::new(false),
        }
    }

    /// From now on, stdout has only events.
    pub(crate) fn stream_json(&self) {
        self.streams_json.set(true);
        emit(&events::version());
    }

    pub(crate) fn streams_json(&self) -> bool {
        self.streams_json.get()
    }

    pub(crate) fn use_sources(&self, sources: &Sources) {
        self.sources.replace(sources.clone());
    }

    pub(crate) fn diagnose(&self, problems: &[Diagnostic]) {
        for problem in problems {
            let sources = self.sources.borrow();
            note(&format!("{}\n", render::diagnostic::text(problem, &sources)));
            if self.streams_json() {
                emit(&events::diagnostic(problem, &sources));
            }
            if let Some(annotator) = &self.annotator {
                let _ = writeln!(io::stderr().lock(), "{}", annotator.line(problem, &sources));
            }
        }
    }
}

/// Prints text for people. Its colours are dropped where they do not belong.
pub(crate) fn print(styled: &str) -> Result<(), Diagnostic> {
    let text = inert::text(styled);
    match anstream::AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => print_exactly(&plain(&text)),
        _ => write_result(anstream::stdout().lock(), &text),
    }
}

/// The stream would drop the colours too, but with one write for each piece between them.
fn plain(styled: &str) -> String {
    let mut plain = String::with_capacity(styled.len());
    plain.extend(anstream::adapter::strip_str(styled));
    plain
}

pub(crate) fn print_json(document: &str) -> Result<(), Diagnostic> {
    print_exactly(&inert::json(document))
}

/// One event on stdout. Failing to say it is no reason to stop an apply.
pub(crate) fn emit(event: &Json) {
    let _ = print_json(&format!("{event}\n"));
}

/// Prints text for programs, byte for byte.
pub(crate) fn print_exactly(text: &str) -> Result<(), Diagnostic> {
    write_result(io::stdout().lock(), text)
}

fn write_result(mut stdout: impl Write, text: &str) -> Result<(), Diagnostic> {
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => {
            result.map_err(|error| Diagnostic::error("cannot write the result").caused_by(&error))
        }
    }
}

/// One line on stderr. Failing to say it is no reason to stop an apply.
pub(crate) fn note(styled: &str) {
    let (line, mut stderr) = (inert::text(styled) + "\n", anstream::stderr().lock());
    let line =
        if stderr.current_choice() == ColorChoice::Never { plain(&line).into() } else { line };
    let _ = stderr.write_all(line.as_bytes());
}

pub(crate) fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

/// Whether the user types `yes`. `None` if nobody is there to ask.
pub(crate) fn confirm(question: &str) -> Option<bool> {
    io::stdin().is_terminal().then(|| {
        let _ = write!(anstream::stderr(), "{question} Only `yes` goes ahead: ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok() && answer.trim() == "yes"
    })
}
