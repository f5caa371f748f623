package encode

// FlowWidth is for the tests, which are outside the package because they import load, and load imports encode.
const FlowWidth = flowWidth
