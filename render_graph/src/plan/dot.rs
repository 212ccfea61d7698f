//! The graph as Graphviz text: passes are boxes, culled ones dashed, and each version of a resource is an ellipse.

use super::{Graph, Intent, PassId};

impl Graph {
    /// The declared frame in Graphviz's `dot` language.
    pub fn to_dot(&self) -> String {
        let surviving = self.surviving_passes();
        let mut lines = vec!["digraph frame {".to_owned(), "  rankdir=LR;".to_owned()];
        for (index, resource) in self.resources.iter().enumerate() {
            let style = if resource.imported { "bold" } else { "solid" };
            for version in usize::from(!resource.imported)..=resource.writers.len() {
                let label = escape(&resource.name);
                lines.push(format!("  r{index}v{version} [label=\"{label} v{version}\" style={style}];"));
            }
            for (version, writer) in resource.writers.iter().enumerate() {
                lines.push(format!("  p{} -> r{index}v{};", writer.0, version + 1));
            }
        }
        for (index, pass) in self.passes.iter().enumerate() {
            let style = if surviving.contains(&PassId(index)) { "filled" } else { "dashed" };
            lines.push(format!("  p{index} [label=\"{}\" shape=box style={style}];", escape(&pass.name)));
            for used in pass.uses.iter().filter(|used| used.intent != Intent::Overwrite) {
                let (resource, version) = (used.target.resource, used.target.version);
                if version > 0 || self.resources[resource].imported {
                    lines.push(format!("  r{resource}v{version} -> p{index} [label=\"{:?}\"];", used.access));
                }
            }
        }
        lines.join("\n") + "\n}\n"
    }
}

fn escape(name: &str) -> String {
    name.replace('\\', "\\\\").replace('"', "\\\"")
}
