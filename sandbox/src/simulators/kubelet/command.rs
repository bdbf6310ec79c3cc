//! What a container's command would print, and how it would end.
//!
//! This is no shell. It knows `echo` and `nvidia-smi`, and a last command of `false` or `exit N`.
//! Anything else succeeds in silence.

use serde_json::Value;

use crate::json::Json;
use crate::simulators::nodes::GPU;

const NOT_FOUND: u8 = 127;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Exit {
    pub(super) code: u8,
    pub(super) output: String,
}

pub(super) fn run(container: &Value) -> Exit {
    let gpus = container["resources"]["limits"][GPU].text().parse().unwrap_or(0);
    let mut exit = Exit::default();
    for command in commands(container) {
        let Some((program, arguments)) = command.split_first() else { continue };
        exit.code = match (name_of(program), arguments) {
            ("false", _) => 1,
            ("exit", [code]) => code.parse().unwrap_or(1),
            ("echo", words) => {
                exit.output += &format!("{}\n", words.join(" ").replace(['"', '\''], ""));
                0
            }
            // The runtime mounts the program only into containers that were given a GPU.
            ("nvidia-smi", _) if gpus == 0 => {
                exit.output += "nvidia-smi: not found\n";
                return Exit { code: NOT_FOUND, ..exit };
            }
            ("nvidia-smi", _) => {
                exit.output += "NVIDIA-SMI, as simulated by the sandbox\n";
                exit.output
                    .extend((0..gpus).map(|index: u8| format!("GPU {index}: NVIDIA, idle\n")));
                0
            }
            _ => 0,
        };
    }
    exit
}

/// The words of each command: one, or those of the script that a shell is given.
fn commands(container: &Value) -> Vec<Vec<&str>> {
    let words = container["command"].items().iter().chain(container["args"].items());
    match *words.map(Json::text).collect::<Vec<_>>() {
        [shell, flags, script, ..] if name_of(shell).ends_with("sh") && flags.ends_with('c') => {
            let lines = script.split([';', '\n']).flat_map(|line| line.split("&&"));
            lines.map(|line| line.split_whitespace().collect()).collect()
        }
        ref words => vec![words.to_vec()],
    }
}

fn name_of(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_last_command_can_fail_a_script() {
        let code =
            |script: &str| run(&json!({"command": ["/bin/sh", "-ec"], "args": [script]})).code;
        assert_eq!([code("false"), code("serve && exit 4\n"), code("serve || exit 4")], [1, 4, 0]);
        assert_eq!(code("if broken; then\n exit 1\nfi"), 0);
    }

    #[test]
    fn nvidia_smi_sees_the_gpus_that_were_asked_for() {
        let with = |gpus: &str| {
            run(&json!({"command": ["nvidia-smi"], "resources": {"limits": {GPU: gpus}}}))
        };
        assert_eq!(with("2").output.matches("GPU ").count(), 2);
        assert_eq!([with("2").code, with("0").code], [0, NOT_FOUND]);
    }
}
