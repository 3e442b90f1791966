-- Every later version must open this store. Do not edit it.
PRAGMA application_id = 1464749122;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE cells (
    id TEXT PRIMARY KEY, collection TEXT NOT NULL, data TEXT NOT NULL, data_digest TEXT NOT NULL,
    label TEXT NOT NULL, method TEXT NOT NULL, learner TEXT NOT NULL, optimistic INTEGER NOT NULL
);
INSERT INTO "cells" VALUES('fb0d6d92c6e55ad73e0427ef','','data','c44b353c604fe95ea8202d48','top(fisher, k=1)','top(fisher, k=1)','naive_bayes',0);
CREATE TABLE diagnoses (id TEXT PRIMARY KEY, findings TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, versions TEXT NOT NULL, study TEXT NOT NULL);
INSERT INTO "runs" VALUES(1,'2027-01-04T13:58:51+00:00','{"winnowlab": "source", "numpy": "2.4.6", "numba": "0.68.1", "scipy": "1.17.1", "scikit-learn": "1.9.1", "python": "3.11.7"}','{"folder": ".", "study": {"data": [{"path": "[[1 5]\n [2 3]\n [3 8]\n [4 1]\n [6 2]\n [7 9]\n [8 4]\n [9 7]]"}], "methods": [{"method": "top(fisher, k=1)"}], "learner": "naive_bayes", "measure": null, "repeats": 1, "holdout": null, "bootstrap": null, "test": null, "steps": [], "sweep": null, "optimistic": false, "scott_knott": "classic", "alpha": 0.05, "seed": 0, "target": [0, 0, 1, 0, 1, 0, 1, 1], "folds": [0, 1, 0, 1, 0, 1, 0, 1]}, "overrides": {}, "part": {"collections": [], "data": [], "methods": []}}');
CREATE TABLE subsets (id TEXT PRIMARY KEY, names TEXT NOT NULL);
INSERT INTO "subsets" VALUES('d7a6f3054ca159aff134e565','["c1"]');
CREATE TABLE tasks (
    split TEXT NOT NULL, cell TEXT NOT NULL REFERENCES cells, repeat INTEGER NOT NULL, fold INTEGER NOT NULL,
    run INTEGER NOT NULL REFERENCES runs, error TEXT, scores TEXT, subset TEXT REFERENCES subsets,
    candidates INTEGER, size INTEGER, select_seconds REAL, learn_seconds REAL, notices TEXT,
    classes INTEGER, probabilities BLOB, PRIMARY KEY (split, cell)
);
INSERT INTO "tasks" VALUES('1a032269a781031cd5f0f72b','fb0d6d92c6e55ad73e0427ef',0,1,1,NULL,'{"auc": 0.6666666666666666}','d7a6f3054ca159aff134e565',2,1,6.62389356999938172521e-01,5.36858319999282684875e-02,'[]',2,X'7801E3EF36ABB1F85460FF7A127BBFF4BDF7F6F7136FB4FD3ACF6AC300061FECE7DCBA6D5E24D8680AE3ABC83DB9AFBF63AA018C0F0048B21707');
INSERT INTO "tasks" VALUES('a0b7ae07807e5986fdc71f37','fb0d6d92c6e55ad73e0427ef',0,0,1,NULL,'{"auc": 1.0}','d7a6f3054ca159aff134e565',2,1,6.80453648999900906346e-01,3.83887749999303196091e-02,'[]',2,X'7801636000810FF65F0DA25B79EB361880B940FE8FE4B35962BAEDA63CC195FBF7BE786FCFF9654D9B8353BA3D3A1F00B74C18E2');
COMMIT;
