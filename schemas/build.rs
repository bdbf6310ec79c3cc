//! Turns the schema files into JSON, which every run reads several times as fast as YAML.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for folder in ["azure", "kinds"] {
        println!("cargo::rerun-if-changed={folder}");
        if out.join(folder).exists() {
            fs::remove_dir_all(out.join(folder))?;
        }
        convert(Path::new(folder), &out)?;
    }
    Ok(())
}

fn convert(folder: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir(out.join(folder))?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            convert(&path, out)?;
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            let json: serde_json::Value = serde_saphyr::from_slice(&fs::read(&path)?)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            fs::write(out.join(path).with_extension("json"), json.to_string())?;
        }
    }
    Ok(())
}
