"""What other tools call our methods. These only guide a suggestion: each method has one name."""

_OTHER_NAMES = {
    "auc": "roc_auc auroc roc",
    "pr_auc": "auprc aupr prauc average_precision",
    "recall": "sensitivity tpr",
    "false_positive_rate": "fpr",
    "f_measure": "f f1 f1_score fscore",
    "mcc": "matthews_corrcoef",
    "log_loss": "neg_log_loss cross_entropy",
    "correlation": "pearson r_regression",
    "chi_squared": "chi2 chisq",
    "fisher": "anova f_classif f_regression f_test",
    "info_gain": "mutual_info mutual_information mutual_info_classif mi ig",
    "symmetrical_uncertainty": "su",
    "welch_t": "t_test ttest",
    "forest": "random_forest randomforest rf",
    "logistic": "logistic_regression lr",
    "naive_bayes": "nb gaussiannb",
    "knn": "ibk",
    "c45": "j48 tree decision_tree",
    "ripper": "jrip",
    "floating": "sffs",
}

SYNONYMS = {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}
