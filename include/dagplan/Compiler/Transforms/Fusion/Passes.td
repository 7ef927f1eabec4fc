// The passes that turn nodes into maps, simplify and fuse those, and group them.

#ifndef DAGPLAN_TRANSFORMS_FUSION_PASSES_TD
#define DAGPLAN_TRANSFORMS_FUSION_PASSES_TD

include "dagplan/Dialect/Dag/GraphPass.td"

class StoreCostOption : Option<"storeCost", "store-cost", "double", "1",
    "Scales the cost of storing a value, which trades work for memory">;

class FastMathOption<string effect>
    : Option<"fastMath", "fast-math", "bool", "false", effect>;

def Simplify : RankPass<"dagplan-simplify"> {
  let summary = "Simplify expressions, evaluate constants, merge equal nodes";
  let description = [{
    One sweep in topological order folds ops, simplifies each map's expression
    with the known ranges of its integer operands, evaluates maps of constants
    whose result is not much larger than they are, and merges equal nodes. A
    sweep back removes what nothing needs. A check that is sure to pass is
    removed; one that is sure to fail is an error.

    Small whole powers and short reductions are written out here. That changes
    their last bits, so it happens before any pass copies a map. An added zero is
    dropped where no result could show the sign of a zero.
  }];
  let options = [
    FastMathOption<"Drop added zeros, whatever their sign">,
    Option<"hasFma", "has-fma", "bool", "true",
           "Without FMA, library functions of constants are left to the kernels">
  ];
}

def LowerEinsums : RankPass<"dagplan-lower-einsums"> {
  let summary = "Turn each einsum into maps that contract two operands each";
  let description = [{
    The order of contraction is the cheapest for up to 8 operands, and greedy
    beyond. A product that several einsums share is charged to them in equal
    parts. An axis of extent 1 takes no part in a sum.
  }];
}

def LowerToMaps : RankPass<"dagplan-lower-to-maps"> {
  let summary = "Turn data movement into maps, and make every read safe";
  let description = [{
    Rolls, transposes, reshapes, indexing, assignments, sparse products and narrow
    stacks become one map each. Cumulative sums, argmin, argmax and scatters become
    several. An index that is not proven in range is clamped, and a `dag.check`
    beside the map reports it, unless the conditions around the read rule that
    out. Maps are then total functions, which later passes may move, repeat or
    compute for elements that nobody reads.
  }];
  let options = [
    FastMathOption<"Store the operands of argmin and argmax, which are read twice">,
    Option<"forCpu", "for-cpu", "bool", "false",
           "Keep the cumulative sums and scatters that a CPU does in order, "
           "make one map of a stack of grids, and make a stack of assignments "
           "layer by layer">
  ];
}

def FoldMatrices : RankPass<"dagplan-fold-matrices"> {
  let summary = "Multiply a constant matrix into the products before it";
  let description = [{
    M (s A x + t B y) becomes s (M A) x + t (M B) y, if the matrices are constant,
    M is square, and nothing else reads the parts. This removes the inverse mass
    matrix from a solver on straight-sided elements. An entry of M A that is no
    larger than its rounding error becomes zero.

    With `factorize`, a dense matrix that is a Kronecker product of two or three
    matrices of one shape, up to the rounding error of its sums, is then applied
    one factor at a time, if that saves a third of the work. The matrix must be on
    the last two axes of its constant, and be applied to at least 64 vectors.
  }];
  let options = [
    FastMathOption<"Compare a matrix with its factors row by row, not entry by entry">,
    Option<"factorize", "factorize", "bool", "false",
           "Apply Kronecker products one factor at a time">
  ];
}

def SkipZeros : RankPass<"dagplan-skip-zeros"> {
  let summary = "Sum only over the entries of a sparse constant matrix";
  let description = [{
    Applies where no row of the matrix has more than a fifth of its entries other
    than zero. The sum then runs over tables of their values and columns. A result
    is NaN if one of the zeros that it skips would have met a NaN or an infinity.
  }];
  let options = [FastMathOption<"Skip zeros even against NaN and infinity">];
}

def SplitMaps : RankPass<"dagplan-split-maps"> {
  let summary = "Cut a very long expression into several maps";
  let description = [{
    Kernels end between maps, and the time to compile one grows faster than its
    length. The body of a reduction is not cut.
  }];
}

def SplitReductions : RankPass<"dagplan-split-reductions"> {
  let summary = "Cut long reductions with few results into fixed blocks";
  let description = [{
    One map reduces each block and a second combines them, so that threads can
    share the work. The blocks do not depend on the number of threads.
  }];
  let options = [Option<"forGpu", "for-gpu", "bool", "false",
                        "Make enough blocks for the threads of a GPU">];
}

def ComposeGathers : RankPass<"dagplan-compose-gathers"> {
  let summary = "Move constant gathers up to arrays that are stored anyway";
  let description = [{
    A gather with constant indices is composed with the gathers before it, and
    moves up through elementwise maps that only it reads. Its index tables are
    then narrowed, and replaced by arithmetic where they are regular.
  }];
}

def SinkGathers : RankPass<"dagplan-sink-gathers"> {
  let summary = "Compute elementwise maps before gathers that repeat columns";
  let description = [{
    `f(x[:, j])` becomes `f(x)[:, j]` for an elementwise f and a constant `j` that
    is more than twice as long as a row of `x`. An element of a DG mesh then
    computes the fluxes on its own side of its faces once for each node.
  }];
}

def InlineMaps : RankPass<"dagplan-inline-maps"> {
  let summary = "Inline maps into readers that shift, slice or reduce them";
  let description = [{
    A map is inlined where computing it again costs less than storing it. One
    that is only read element by element stays, because it shares a kernel with
    its readers.
  }];
  let options = [StoreCostOption<>];
}

def BlockProducts : RankPass<"dagplan-block-products"> {
  let summary = "Cut the sum of a large product with few results into blocks";
  let description = [{
    The result of such a product has too few tiles for the threads to share. It
    becomes a batch of products, one for each block of the sum, and their total.
    The blocks do not depend on the number of threads.
  }];
}

def ShrinkConstants : RankPass<"dagplan-shrink-constants"> {
  let summary = "Store the repeated parts of a constant once";
  let description = [{
    Applies to a large constant of floats that only maps read, such as a
    coefficient that was computed from `meshgrid`. The repeats must be equal in
    every bit. A constant with a short last axis is shrunk only if all its
    elements are equal. A grid of 4 MiB or more that repeats along no axis keeps
    only its distinct lines and a table of their numbers, if at most a quarter of
    its lines are distinct and no reduction reads it.
  }];
}

def FormGroups : RankPass<"dagplan-form-groups"> {
  let summary = "Put maps that depend on each other row by row in one group";
  let description = [{
    Puts each map in a `dag.group`, with a `dag.row_axis` if vectors run across
    its rows, and sorts the ops into the order of execution. A value that is
    cheaper to compute than to store is computed in each group that reads it.
    Groups are then ordered, and maps moved up, for a low peak of memory.
  }];
  let options = [
    StoreCostOption<>,
    Option<"earlyTiles", "early-tiles", "bool", "false",
           "Fuse across a wait where early tiles can hide its messages">
  ];
}

#endif
