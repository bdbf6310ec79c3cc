//! Lists the files of `examples/`, for `hullform new` to embed.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let examples = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../examples");
    println!("cargo::rerun-if-changed={}", examples.display());
    // Running an example in place leaves state beside it, which must not ship.
    let is_source = |entry: &walkdir::DirEntry| {
        !matches!(
            entry.file_name().to_str(),
            Some(".hullform" | "hullform.state" | "terraform.tfvars")
        )
    };
    let mut list = String::from("&[");
    for entry in walkdir::WalkDir::new(&examples)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_source)
    {
        let path = entry?.into_path();
        if path
            .extension()
            .is_some_and(|extension| ["tf", "tfvars", "md", "yaml"].iter().any(|e| extension == *e))
        {
            let name = path.strip_prefix(&examples)?.to_string_lossy().replace('\\', "/");
            write!(list, "({name:?}, include_str!({path:?})),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), list + "]")?)
}
