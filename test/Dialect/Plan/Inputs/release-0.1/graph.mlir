// The graph from which release 0.1 made the other files here. released.py has the commands.
!v = tensor<24xf64>
!h = tensor<4x24xf64>

// The states `a` and `b` have one output, and `history` is a prefix that an update writes.
dag.rank 0 of 2 states [
    {name = "a", input = "a", output = "next", init = "input", contents = "value"},
    {name = "b", input = "b", output = "next", init = "zeros", contents = "value"},
    {name = "history", input = "history", output = "grown", init = "zeros", contents = "prefix"}] {
  %a = dag.input "a" {dag.placement = "blocked(0)"} : !v loc("a")
  %b = dag.input "b" : !v loc("b")
  %history = dag.input "history" : !h loc("history")
  %c = dag.constant <f64 [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0, 18.0, 19.0, 20.0, 21.0, 22.0, 23.0, 24.0]> : !v loc("c")
  %sum = dag.map(%a, %b, %c) <a = operand.f64[0], b = operand.f64[1], c = operand.f64[2],
      s = add.f64(a, b), t = add.f64(s, c) -> t> : (!v, !v, !v) -> !v loc("sum")
  dag.send %sum to 1 tag "sum" : (!v) -> () loc("send")
  %row = dag.reshape %sum : (!v) -> tensor<1x24xf64> loc("row")
  %step = dag.step : tensor<i64> loc("step")
  %grown = dag.update %history, %row at %step axis 0 : (!h, tensor<1x24xf64>, tensor<i64>) -> !h loc("grown")
  dag.outputs ["next", "grown"] %sum, %grown : !v, !h
}

// The small constants share pages, so that the second does not start on one.
dag.rank 1 of 2 {
  %got = dag.recv from 0 tag "sum" -> !v loc("got")
  %square = dag.map(%got) <x = operand.f64[0], y = mul.f64(x, x) -> y> : (!v) -> !v loc("square")
  %few = dag.constant <f64 [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]> : tensor<9xf64> loc("few")
  %more = dag.constant <f64 [9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0]> : tensor<9xf64> loc("more")
  dag.outputs ["square", "few", "more"] %square, %few, %more : !v, tensor<9xf64>, tensor<9xf64>
}
