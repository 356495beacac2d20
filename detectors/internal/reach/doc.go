// Package reach finds the surfaces in a tree and the files that they name: through shell, npm,
// make and other task runners, local actions, includes and prompts.
//
// [Cache.Inventory] lists the surfaces, and [Cache.Read] parses one. [Cache.Graph] walks from all
// of them. It follows each surface's values (follow.go) to the programs that they start
// (calls.go), and marks every file that those run or load. Each thing that runs is one node, and is
// followed once; whatever else starts it only adds an edge.
package reach
