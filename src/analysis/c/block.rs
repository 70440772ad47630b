//! One block's program as the body of a function of `z`, `w` and `parameters`.
//!
//! Operations on layers of one length that follow each other share a loop over vectors. Only what is needed outside its
//! loop is an array.

use symplecto_runtime::trace::{Function, Node, Op, Program};

/// Each row of weights is padded to a multiple of the widest vector.
pub const WIDEST: usize = 8;
/// A product with up to this many inputs is written out, as several sums that do not wait for each other.
const WRITTEN_OUT: usize = 32;
const SUMS: usize = 4;

pub struct Printed {
    pub body: String,
    pub weights: Vec<f64>,
    pub has_layers: bool,
}

/// It has every digit.
pub fn literal(x: f64) -> String {
    match x {
        f64::INFINITY => "INFINITY".into(),
        f64::NEG_INFINITY => "-INFINITY".into(),
        _ if x.is_nan() => "NAN".into(),
        _ => format!("{x:?}"),
    }
}

struct Printer<'a> {
    nodes: &'a [Node],
    /// Where each node's weights start in `w`.
    offsets: Vec<usize>,
    /// For each node that is computed in a loop, that loop's first node.
    loops: Vec<Option<usize>>,
    /// Whether each node is an array.
    stored: Vec<bool>,
}

/// Whether its operand is a layer that it needs whole.
fn crosses_neurons(op: Op) -> bool {
    matches!(op, Op::Element(_) | Op::Product(_) | Op::Dot(_))
}

/// Whether it has no statement, and is written where it is used.
fn is_leaf(op: Op) -> bool {
    matches!(op, Op::Parameter(_) | Op::Literal(_) | Op::Weight(_) | Op::Table(_))
}

impl<'a> Printer<'a> {
    fn new(nodes: &'a [Node], offsets: Vec<usize>) -> Self {
        let (mut loops, mut open) = (vec![None; nodes.len()], None::<usize>);
        for (i, node) in nodes.iter().enumerate().filter(|(_, node)| !is_leaf(node.op)) {
            let joins = |&first: &usize| nodes[first].layer == node.layer && !crosses_neurons(node.op);
            open = (node.layer.is_some() && node.op != Op::Gather).then(|| open.filter(joins).unwrap_or(i));
            loops[i] = open;
        }
        let mut stored = vec![false; nodes.len()];
        for (i, node) in nodes.iter().enumerate() {
            node.operands.iter().for_each(|&j| stored[j] |= loops[j].is_some() && loops[j] != loops[i]);
        }
        Self { nodes, offsets, loops, stored }
    }

    fn number(&self, i: usize) -> String {
        match self.nodes[i].op {
            Op::Parameter(k) => format!("parameters[{k}]"),
            Op::Literal(bits) => format!("({})", literal(f64::from_bits(bits))),
            Op::Weight(_) => format!("w[{}]", self.offsets[i]),
            _ => format!("t{i}"),
        }
    }

    /// Vector `k` of a layer, or a constant in every lane.
    fn vector(&self, i: usize) -> String {
        match self.nodes[i] {
            Node { layer: None, .. } => format!("SPLAT({})", self.number(i)),
            Node { op: Op::Table(_), .. } => format!("LOAD(w + {}, k)", self.offsets[i]),
            Node { op: Op::Gather, .. } => format!("LOAD(t{i}, k)"),
            _ if self.stored[i] => format!("t{i}[k]"),
            _ => format!("t{i}"),
        }
    }

    fn neuron(&self, i: usize, place: &str) -> String {
        match self.nodes[i].op {
            Op::Table(_) => format!("w[{} + {place}]", self.offsets[i]),
            Op::Gather => format!("t{i}[{place}]"),
            _ => format!("AT(t{i}, {place})"),
        }
    }

    /// An operation on numbers, or on vectors.
    fn expression(&self, Node { op, operands, layer }: &Node) -> String {
        let x = Vec::from_iter(
            operands.iter().map(|&i| if layer.is_some() { self.vector(i) } else { self.number(i) }),
        );
        let kind = if layer.is_some() { "VEC_" } else { "" };
        let on_bits =
            |sign: &str, other: String| format!("{kind}NUMBER({kind}BITS({}) {sign} {other})", x[0]);
        match op {
            Op::State(i) => format!("z[{i}]"),
            Op::Element(k) => self.neuron(operands[0], &k.to_string()),
            Op::Neg => format!("-{}", x[0]),
            Op::Add => x.join(" + "),
            Op::Sub => x.join(" - "),
            Op::Mul => x.join(" * "),
            Op::Div => x.join(" / "),
            Op::MulAdd => format!("{} * {} + {}", x[0], x[1], x[2]),
            Op::IfBelow if layer.is_some() => format!("VEC_IF_BELOW({})", x.join(", ")),
            Op::IfBelow => format!("{} < {} ? {} : {}", x[0], x[1], x[2], x[3]),
            Op::Call(Function::Sqrt) => format!("sqrt({})", x[0]),
            Op::And => on_bits("&", format!("{kind}BITS({})", x[1])),
            Op::Xor => on_bits("^", format!("{kind}BITS({})", x[1])),
            Op::ShiftLeft(bits) => on_bits("<<", bits.to_string()),
            Op::ShiftRight(bits) => on_bits(">>", bits.to_string()),
            _ => unreachable!("the trace's functions are expanded, and the rest are statements"),
        }
    }

    /// The statements that give `target` the value of a product, for vector `k` of its neurons.
    fn product(&self, i: usize, target: &str) -> Vec<String> {
        let (operands, offset) = (&self.nodes[i].operands, self.offsets[i]);
        let (inputs, stride) = (self.len(operands[0]), self.len(i).next_multiple_of(WIDEST));
        let term =
            |j: &str| format!("LOAD(w + {offset} + {stride} * {j}, k) * {}", self.neuron(operands[0], j));
        let (sums, bias) = (SUMS.min(inputs.div_ceil(3)), operands.get(1).map(|&bias| self.vector(bias)));
        let mut lines = Vec::new();
        for s in 0..sums {
            let start = bias.as_ref().filter(|_| s == 0).map_or(String::new(), |bias| format!(" + {bias}"));
            lines.push(format!("vec s{s} = {}{start};", term(&s.to_string())));
        }
        let looped = if inputs > WRITTEN_OUT { inputs / sums * sums } else { sums };
        if looped > sums {
            let round =
                Vec::from_iter((0..sums).map(|s| format!("s{s} += {};", term(&format!("(j + {s})")))));
            lines.push(format!(
                "for (size_t j = {sums}; j < {looped}; j += {sums}) {{ {} }}",
                round.join(" ")
            ));
        }
        lines.extend((looped..inputs).map(|j| format!("s{} += {};", j % sums, term(&j.to_string()))));
        lines.push(format!(
            "{target} = {};",
            ["s0", "s0 + s1", "s0 + s1 + s2", "(s0 + s1) + (s2 + s3)"][sums - 1]
        ));
        lines
    }

    fn len(&self, i: usize) -> usize {
        self.nodes[i].layer.expect("it is a layer")
    }

    fn for_vectors(&self, layer: usize, first: usize) -> String {
        let len = self.len(layer);
        format!(
            "{}for (size_t k = {first}; k < VECTORS({len}); k++)",
            if len <= WRITTEN_OUT { "UNROLLED " } else { "" }
        )
    }

    /// The loop that starts at node `first`.
    fn whole_loop(&self, first: usize) -> Vec<String> {
        let (mut lines, mut body) = (Vec::new(), Vec::new());
        let statements = (first..self.nodes.len()).filter(|&i| !is_leaf(self.nodes[i].op));
        for i in statements.take_while(|&i| self.loops[i] == Some(first)) {
            let target = if self.stored[i] { format!("t{i}[k]") } else { format!("const vec t{i}") };
            lines.extend(self.stored[i].then(|| format!("vec t{i}[VECTORS({})];", self.len(i))));
            match self.nodes[i].op {
                Op::Product(_) => body.extend(self.product(i, &target)),
                _ => body.push(format!("{target} = {};", self.expression(&self.nodes[i]))),
            }
        }
        lines.push(self.for_vectors(first, 0) + " {");
        lines.extend(body.iter().map(|line| format!("    {line}")).chain(["}".into()]));
        lines
    }

    fn statements(&self, i: usize) -> Vec<String> {
        let node = &self.nodes[i];
        match (node.op, self.loops[i]) {
            (_, Some(first)) if first == i => self.whole_loop(i),
            (op, looped) if is_leaf(op) || looped.is_some() => Vec::new(),
            (Op::Gather, _) => {
                let numbers = Vec::from_iter(node.operands.iter().map(|&j| self.number(j))).join(", ");
                vec![format!("const double t{i}[VECTORS({}) * LANES] = {{{numbers}}};", self.len(i))]
            }
            (Op::Dot(_), _) => {
                let term = format!("LOAD(w + {}, k) * {}", self.offsets[i], self.vector(node.operands[0]));
                vec![
                    format!("vec d{i} = {};", term.replace('k', "0")),
                    format!("{} d{i} += {term};", self.for_vectors(node.operands[0], 1)),
                    format!("const double t{i} = SUM(d{i});"),
                ]
            }
            _ => vec![format!("const double t{i} = {};", self.expression(node))],
        }
    }
}

/// The block's weights, with the rows of its layers first, and where each node's start.
fn lay_out(nodes: &[Node], tables: &[Vec<f64>]) -> (Vec<f64>, Vec<usize>) {
    let (mut weights, mut offsets) = (Vec::new(), vec![0; nodes.len()]);
    for (node, offset) in nodes.iter().zip(&mut offsets) {
        if let Op::Table(table) | Op::Product(table) | Op::Dot(table) = node.op {
            *offset = weights.len();
            for row in tables[table].chunks(node.layer.unwrap_or(usize::MAX)) {
                weights.extend(row);
                weights.resize(weights.len().next_multiple_of(WIDEST), 0.0);
            }
        }
    }
    for (node, offset) in nodes.iter().zip(&mut offsets) {
        if let Op::Weight(bits) = node.op {
            *offset = weights.len();
            weights.push(f64::from_bits(bits));
        }
    }
    (weights, offsets)
}

pub fn print(Program { nodes, outputs }: &Program, tables: &[Vec<f64>]) -> Printed {
    let (weights, offsets) = lay_out(nodes, tables);
    let printer = Printer::new(nodes, offsets);
    let changed = outputs.iter().enumerate().filter(|&(i, &output)| nodes[output].op != Op::State(i));
    let stores = changed.map(|(i, &output)| format!("z[{i}] = {};", printer.number(output)));
    // A component that the block neither reads nor changes would be an unused variable.
    let mut used = Vec::from_iter(nodes.iter().map(|node| !matches!(node.op, Op::State(_))));
    nodes.iter().flat_map(|node| &node.operands).for_each(|&i| used[i] = true);
    outputs.iter().enumerate().for_each(|(i, &output)| used[output] |= nodes[output].op != Op::State(i));
    let lines = (0..nodes.len()).filter(|&i| used[i]).flat_map(|i| printer.statements(i)).chain(stores);
    let has_layers = nodes.iter().any(|node| node.layer.is_some());
    Printed { body: lines.map(|line| format!("    {line}\n")).collect(), weights, has_layers }
}
